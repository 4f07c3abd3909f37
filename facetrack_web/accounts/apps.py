from django.apps import AppConfig


class AccountsConfig(AppConfig):
    name = "facetrack_web.accounts"
