from django.db.models import QuerySet
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from annotation.api.access import ForLeads
from annotation.exports import downloads
from annotation.exports.datasets import freeze
from annotation.labels.blindness import require_final
from annotation.models import Dataset
from parlascope.api.endpoints import FILE, PageOf, Typed, operation
from parlascope.api.fields import Input, Paged


class Frozen(serializers.ModelSerializer):
    is_provisional = serializers.BooleanField(help_text="It lacks disagreements that were still open.")

    class Meta:
        model = Dataset
        fields = ["id", "version", "sha256", "sizes", "is_provisional", "skipped", "unlabelled", "notes", "created_at"]


class ExportShape(Input):
    all = serializers.BooleanField(default=False, source="with_unlabelled", help_text="Also unlabelled sentences.")
    each = serializers.BooleanField(default=False, source="each_label", help_text="A row for each single answer.")
    card = serializers.BooleanField(default=False, source="with_card", help_text="A ZIP with the data card.")


class StudyExport(ForLeads):
    @operation(ExportShape, FILE)
    def get(self, typed: Typed) -> HttpResponseBase:
        """The labels as they stand, as jsonl, csv or xlsx; or the data card, as md.

        Sentences that you have skipped or have still to label are left out, and the file's name then says “partial”.
        It says “unfinished” while labels are outstanding or disagreements are open.
        """
        return downloads.of_study(self.study, self.user, self.kwargs["extension"], **typed)


class Datasets(ForLeads):
    @operation(Paged, PageOf(Frozen))
    def get(self, _: Typed) -> QuerySet[Dataset]:
        """The study's frozen versions, the newest first."""
        return self.study.datasets.all()

    @operation(answer=Frozen)
    def post(self) -> Dataset:
        """Freeze the settled labels with their split. If nothing has changed, this is the last version."""
        require_final(self.study, self.user)
        return freeze(self.study)


class DatasetExport(ForLeads):
    @operation(answer=FILE)
    def get(self) -> HttpResponseBase:
        """A frozen version as jsonl, csv or xlsx; as a zip for `datasets.load_dataset`; or its data card, as md."""
        dataset = get_object_or_404(self.study.datasets, version=self.kwargs["version"])
        return downloads.of_dataset(dataset, self.user, self.kwargs["extension"])
