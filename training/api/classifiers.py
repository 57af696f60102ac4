"""Train, register, test and ask a model."""

from typing import Any

from django.db.models import QuerySet
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from annotation.models import Dataset, Study
from parlascope.api.endpoints import FILE, Endpoint, PageOf, Typed, operation
from parlascope.api.fields import Input, Named, Paged, Reference, seed, several, text, upload
from parlascope.corpus.models import Corpus
from parlascope.jobs.api import STARTED
from parlascope.jobs.models import Job
from parlascope.jobs.services import enqueue
from parlascope.text.languages import LANGUAGES
from parlascope.ui.downloads import download
from training.backends.encoder.recipes import suggested_base
from training.classifiers import services
from training.classifiers.bases import MAX_EPOCHS
from training.classifiers.evaluations import order_evaluation
from training.classifiers.files import model_archive
from training.classifiers.languages import study_languages
from training.classifiers.predictions import predict
from training.models import Classifier

MOST_SENTENCES = 1000
BASES = "fasttext, minilm, xlm-r, bertic, csebert or a name on huggingface.co. An admin can also give a folder."
TASKS = "three (the default), two, six or score."


class Model(serializers.ModelSerializer):
    task = serializers.CharField(source="task_name")
    base = serializers.CharField(source="base_title")

    class Meta:
        model = Classifier
        fields = ["id", "name", "base", "task", "classes", "dataset"]


class OnDataset(Input):
    dataset = Reference(lambda user: Dataset.objects.filter(study__in=Study.objects.visible_to(user)))


class InLanguage(OnDataset):
    language = serializers.ChoiceField(
        list(LANGUAGES), required=False, help_text="Of imported sentences; by default, their parliament's."
    )


class TrainingOptions(Named, OnDataset):
    epochs = serializers.IntegerField(default=None, allow_null=True, min_value=1, max_value=MAX_EPOCHS)
    vectors = upload(required=False, help_text="For fastText: a .vec or .vec.gz file to start from.")
    vector_corpora = several(Reference(Corpus.objects.visible_to), help_text="For fastText to learn vectors from.")


class NewModel(TrainingOptions, InLanguage):
    base = text(f"{BASES} By default, one that suits the sentences' language.")
    task = text(TASKS)
    seed = seed()


class ExistingModel(Named, InLanguage):
    base = serializers.CharField(max_length=300, help_text="A trained classifier's name on huggingface.co.")
    task = text(TASKS)
    meanings = several(serializers.CharField(), help_text="What a label means, as in LABEL_0=Negative.")
    is_score = serializers.BooleanField(default=False, help_text="It answers with one number from 0 to 5.")


class Texts(Input):
    sentences = serializers.ListField(
        child=serializers.CharField(allow_blank=True, trim_whitespace=False), max_length=MOST_SENTENCES
    )


class Prediction(serializers.Serializer):
    sentence = serializers.CharField()
    label = serializers.CharField(allow_null=True, help_text="Null for an empty sentence.")
    score = serializers.FloatField(required=False, help_text="Only from a model of the score.")
    probabilities = serializers.DictField(child=serializers.FloatField(), allow_null=True)


class Predicted(serializers.Serializer):
    predictions = Prediction(many=True)


class Models(Endpoint):
    @operation(Paged, PageOf(Model))
    def get(self, _: Typed) -> QuerySet[Classifier]:
        """The models of the studies that you lead."""
        return Classifier.objects.visible_to(self.user)

    @operation(NewModel, **STARTED)
    def post(self, typed: Typed) -> Job:
        """Train a classifier on a dataset, and score it on the test split."""
        typed["base"] = typed["base"] or suggested_base(study_languages(typed["dataset"].study))
        return services.start_training(typed, lambda: typed["dataset"], self.user)


class Registration(Endpoint):
    @operation(ExistingModel, **STARTED)
    def post(self, typed: Typed) -> Job:
        """Take in an existing classifier, calibrate it on a dataset's dev split and test it."""
        return services.start_registration(typed, lambda: typed["dataset"], self.user)


class OfModel(Endpoint):
    def find(self) -> None:
        self.classifier = get_object_or_404(Classifier.objects.visible_to(self.user), pk=self.kwargs["classifier_id"])


class OneModel(OfModel):
    @operation()
    def get(self) -> dict[str, Any]:
        """A model's scores and training curves. Each test names its `report_id`."""
        described = services.describe(self.classifier, self.user)
        return {"id": self.classifier.pk} | described | {"base": self.classifier.base_title}  # never a server's path


class ModelFiles(OfModel):
    @operation(answer=FILE)
    def get(self) -> HttpResponseBase:
        """The model's files with its card. An encoder is a standard Hugging Face folder."""
        return download(model_archive(self.classifier), self.classifier.name, "zip")


class ModelTests(OfModel):
    @operation(InLanguage, **STARTED)
    def post(self, typed: Typed) -> Job:
        """Test a model on another dataset's test split, without the sentences that it has learnt from."""
        return enqueue(order_evaluation(self.classifier, typed["dataset"], typed.get("language")), self.user)


class Predictions(OfModel):
    @operation(Texts, Predicted)
    def post(self, typed: Typed) -> dict[str, Any]:
        """A label and calibrated probabilities for each sentence, in order.

        The first request loads the model, which then stays loaded.
        """
        return {"predictions": predict(self.classifier, typed["sentences"])}
