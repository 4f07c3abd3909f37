"""The ASGI application: static files, pages and API, sockets, and the live app's lifespan."""

from facetrack_web.environment import prepare_process

prepare_process()

import tempfile  # noqa: E402

from django.conf import settings  # noqa: E402
from django.core.asgi import get_asgi_application  # noqa: E402

django_application = get_asgi_application()
# Django spools request bodies to the default temporary folder, which is often held in memory.
tempfile.tempdir = str(settings.FILE_UPLOAD_TEMP_DIR)

from facetrack_web.protocols import route_protocols  # noqa: E402

application = route_protocols(django_application)
