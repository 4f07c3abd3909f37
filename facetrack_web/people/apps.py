from django.apps import AppConfig


class PeopleConfig(AppConfig):
    name = "facetrack_web.people"
