from django.apps import AppConfig


class EigenspacesConfig(AppConfig):
    name = "enrollment.eigenspaces"

    def ready(self) -> None:
        from enrollment.eigenspaces import receivers  # noqa: F401
