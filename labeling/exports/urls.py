from django.urls import path

from labeling.exports import api, views

app_name = "exports"
urlpatterns = [
    path("projects/<slug:slug>/export/", views.export_page, name="page"),
    path("projects/<slug:slug>/export/files/<int:pk>/", views.export_file, name="file"),
    path(
        "api/projects/<slug:slug>/export/<slug:what>.<slug:extension>",
        api.ExportAPI.as_view(),
        name="api-export",
    ),
]
