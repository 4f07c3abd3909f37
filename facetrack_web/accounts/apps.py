from django.apps import AppConfig

from enrollment.signals import housekeeping


class AccountsConfig(AppConfig):
    name = "facetrack_web.accounts"

    def ready(self) -> None:
        from facetrack_web.accounts.expiry import remove_expired

        housekeeping.connect(remove_expired)
