from django.urls import path

from facetrack_web.accounts import views

urlpatterns = [
    path("login/", views.login, name="login"),
    path("logout/", views.logout, name="logout"),
    path("setup/<slug:secret>/", views.setup, name="setup"),
    path("account/", views.account),
    path("account/tokens/", views.tokens),
    path("account/users/", views.users),
]
