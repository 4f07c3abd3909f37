from django.apps import AppConfig


class EigenspacesConfig(AppConfig):
    name = "enrollment.eigenspaces"
