from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotation.forms import LexiconFilesForm, NamedForm
from annotation.models import Lexicon
from annotation.sampling import lexicons
from parlascope.accounts.access import SignedInRequest, researchers_only
from parlascope.corpus.models import Corpus
from parlascope.ui.forms import errors_shown_in, submitted


@researchers_only
def lexicon_list(request: SignedInRequest) -> HttpResponse:
    form = LexiconFilesForm(*submitted(request))
    if form.is_valid():
        with errors_shown_in(form):
            return redirect(lexicons.save_lexicon(form.cleaned_data["name"], lexicons.chosen(form.cleaned_data)))
    return render(request, "annotation/lexicons.html", {"form": form, "lexicons": Lexicon.objects.defer("words")})


@researchers_only
def lexicon_detail(request: SignedInRequest, lexicon_id: int) -> HttpResponse:
    lexicon = get_object_or_404(Lexicon, pk=lexicon_id)
    corpora = list(Corpus.objects.all())
    corpus = next((corpus for corpus in corpora if str(corpus.pk) == request.GET.get("corpus")), None)
    suggestions = lexicons.serbian_suggestions(lexicon, corpus) if corpus else []
    form = NamedForm(*submitted(request), initial={"name": f"{lexicon} with Serbian forms"})
    accepted = [suggestion for suggestion in suggestions if suggestion["form"] in request.POST.getlist("form")]
    if corpus and form.is_valid():
        with errors_shown_in(form):
            saved = lexicons.save_with_forms(form.cleaned_data["name"], lexicon, accepted)
            return redirect(f"{saved.get_absolute_url()}?corpus={corpus.pk}")
    context = {
        "lexicon": lexicon,
        **lexicons.described(lexicon),
        "corpora": corpora,
        "corpus": corpus,
        "coverage": corpus and lexicons.coverage(lexicon, corpus),
        "suggestions": suggestions,
        "accepted": accepted,
        "form": form,
    }
    return render(request, "annotation/lexicon.html", context)
