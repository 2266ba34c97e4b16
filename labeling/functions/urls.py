from django.urls import path

from labeling.functions import api, views

PAGE, API = "projects/<slug:slug>/functions/", "api/projects/<slug:slug>/functions/"

app_name = "functions"
urlpatterns = [
    path(PAGE, views.function_list, name="list"),
    path(f"{PAGE}new/", views.editor, name="new"),
    path(f"{PAGE}<int:pk>/", views.editor, name="edit"),
    path(f"{PAGE}next/", views.next_function, name="next"),
    path(f"{PAGE}coverage/", views.coverage, name="coverage"),
    path(f"{PAGE}abbreviations/", views.abbreviation_list, name="abbreviations"),
    path(API, api.FunctionsAPI.as_view(), name="api-functions"),
    path(f"{API}<int:pk>/", api.FunctionAPI.as_view(), name="api-function"),
    path(f"{API}<int:pk>/versions/", api.VersionsAPI.as_view(), name="api-versions"),
    path(
        f"{API}<int:pk>/versions/<int:number>/restore/",
        api.RestoreAPI.as_view(),
        name="api-restore",
    ),
    path(f"{API}preview/", api.PreviewAPI.as_view(), name="api-preview"),
    path(f"{API}refinements/", api.RefinementsAPI.as_view(), name="api-refinements"),
    path(f"{API}next/", api.NextAPI.as_view(), name="api-next"),
    path(f"{API}report/", api.ReportAPI.as_view(), name="api-report"),
    path(f"{API}file/", api.FileAPI.as_view(), name="api-file"),
    path(f"{API}imports/", api.ImportsAPI.as_view(), name="api-imports"),
    path(f"{API}tables/", api.TablesAPI.as_view(), name="api-tables"),
    path(f"{API}scores/", api.ScoresAPI.as_view(), name="api-scores"),
    path(f"{API}labels/", api.LabelAPI.as_view(), name="api-labels"),
    path(f"{API}abbreviations/", api.AbbreviationsAPI.as_view(), name="api-abbreviations"),
]
