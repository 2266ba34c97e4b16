from pathlib import Path
from typing import Any

from anyascii import anyascii
from django import forms
from django.utils.text import slugify

from labeling.projects.categories import NewCategory, pelias, read_taxonomy
from labeling.projects.models import Role
from modeling.errors import InputError


class ProjectForm(forms.Form):
    name = forms.CharField(
        max_length=100, widget=forms.TextInput({"autofocus": True, "dir": "auto"})
    )
    slug = forms.SlugField(
        max_length=50,
        required=False,
        label="Short name",
        help_text="Used in links and commands. Leave it empty to make it from the name.",
    )
    taxonomy = forms.ChoiceField(choices=[(c, c) for c in ("data", "pelias", "file")])
    file = forms.FileField(required=False)

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if "name" in data and data.get("slug") == "":
            data["slug"] = slugify(anyascii(data["name"]))[:50]
            if not data["slug"]:
                self.add_error("slug", "Give a short name in Latin letters.")
        return data

    def categories(self) -> list[NewCategory]:
        choice, upload = self.cleaned_data["taxonomy"], self.cleaned_data["file"]
        if choice != "file":
            return pelias() if choice == "pelias" else []
        if upload is None:
            raise InputError("Choose the taxonomy file.")
        return read_taxonomy(Path(upload.temporary_file_path()))


class MemberForm(forms.Form):
    username = forms.CharField(max_length=150)
    role = forms.ChoiceField(choices=Role.choices)
