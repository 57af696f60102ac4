from django.core.files.uploadedfile import SimpleUploadedFile

from biasapp.demo import SPECIFICATION
from biasapp.methods.specification import Specification
from biasapp.models import Analysis
from biasapp.services import order_analysis
from tests.support import run


def analyse(corpus, name="A", specification=SPECIFICATION, division="decade", **options):
    run(order_analysis(name, corpus, specification, division, **options))
    return Analysis.objects.get(name=name)


def with_lists(**lists):
    return Specification(SPECIFICATION.document | lists)


def upload(name, content):
    return SimpleUploadedFile(name, content if isinstance(content, bytes) else content.encode())


def records(analysis, kind="results", **wanted):
    return [record for record in analysis.findings[kind] if wanted.items() <= record.items()]
