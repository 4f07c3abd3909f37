from django.apps import AppConfig


class PosesConfig(AppConfig):
    name = "facetrack_web.poses"
