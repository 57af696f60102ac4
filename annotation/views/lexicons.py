from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotation import lexicons
from annotation.files.lexicons import Entries
from annotation.forms import LexiconFilesForm, NamedForm
from annotation.methods.seeds import seed_counts
from annotation.models import Lexicon
from parlascope.accounts.access import SignedInRequest, researchers_only
from parlascope.corpus.models import Corpus
from parlascope.forms import errors_shown_in, submitted
from parlascope.uploads import upload_folder


def chosen_lexicons(form: LexiconFilesForm) -> dict[str, Entries]:
    typed = form.cleaned_data
    with upload_folder() as uploads:
        read = lexicons.read_files(
            *(uploads.save(typed[f"{kind}_files"]) for kind in ("lexicon", "positive", "negative"))
        )
    for saved in typed.get("lexicons", []):
        read[saved.name] = Entries.merged([saved.entries, read.get(saved.name, Entries())])
    return read


@researchers_only
def lexicon_list(request: SignedInRequest) -> HttpResponse:
    form = LexiconFilesForm(*submitted(request))
    if form.is_valid():
        with errors_shown_in(form):
            return redirect(lexicons.save_lexicon(form.cleaned_data["name"], chosen_lexicons(form)))
    return render(request, "annotation/lexicons.html", {"form": form, "lexicons": Lexicon.objects.defer("words")})


@researchers_only
def lexicon_detail(request: SignedInRequest, lexicon_id: int) -> HttpResponse:
    lexicon = get_object_or_404(Lexicon, pk=lexicon_id)
    corpora = list(Corpus.objects.all())
    corpus = next((corpus for corpus in corpora if str(corpus.pk) == request.GET.get("corpus")), None)
    suggestions = (
        lexicons.serbian_suggestions(lexicon, corpus) if corpus and corpus.language in ("sr", "bs", "hr") else []
    )
    form = NamedForm(*submitted(request), initial={"name": f"{lexicon} with Serbian forms"})
    accepted = [suggestion for suggestion in suggestions if suggestion["form"] in request.POST.getlist("form")]
    if corpus and form.is_valid():
        with errors_shown_in(form):
            saved = lexicons.save_with_forms(form.cleaned_data["name"], lexicon, accepted)
            return redirect(f"{saved.get_absolute_url()}?corpus={corpus.pk}")
    entries = lexicon.entries
    context = {
        "lexicon": lexicon,
        "counts": seed_counts(entries.seeds) | {"neutral": len(entries.neutral - entries.conflicts)},
        "conflicts": sorted(entries.conflicts),
        "unusable": sorted(entries.unusable - entries.conflicts),
        "corpora": corpora,
        "corpus": corpus,
        "coverage": corpus and lexicons.coverage(lexicon, corpus),
        "suggestions": suggestions,
        "accepted": accepted,
        "form": form,
    }
    return render(request, "annotation/lexicon.html", context)
