from ninja import Router

from facetrack_web.live.api import cameras, sightings

router = Router()
router.add_router("", cameras.router)
router.add_router("", sightings.router)
