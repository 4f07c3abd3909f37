from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from facetrack_web.accounts.access import Request, Role, allow
from facetrack_web.videos.models import Video
from tracking.media.limits import MAX_VIDEO_BYTES


@allow(Role.VIEWER)
def videos_page(request: Request) -> HttpResponse:
    context = {"max_bytes": MAX_VIDEO_BYTES, "max_gigabytes": MAX_VIDEO_BYTES // 10**9}
    return render(request, "videos/list.html", context)


@allow(Role.VIEWER)
def video_page(request: Request, video_id: int) -> HttpResponse:
    return render(request, "videos/video.html", {"video": get_object_or_404(Video, pk=video_id)})
