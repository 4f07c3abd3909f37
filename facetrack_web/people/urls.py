from django.urls import path

from facetrack_web.people import views

urlpatterns = [
    path("people/", views.people),
    path("people/new/", views.enroll),
    path("people/audit/", views.audit),
    path("people/<int:person_id>/", views.person),
    path("people/<int:person_id>/add/", views.enroll),
]
