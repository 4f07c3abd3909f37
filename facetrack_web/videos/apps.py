from django.apps import AppConfig


class VideosConfig(AppConfig):
    name = "facetrack_web.videos"
