import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from parlascope.text import sentences
from parlascope.text.interjections import without_interjections
from parlascope.text.sentences import split_sentences
from parlascope.text.spelling import fold, tidy
from parlascope.text.words import lemma_of, words_of


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("de", ["Am 3. Oktober sprach Dr. Kohl gem. Art. 23 GG.", "Das war z. B. gut."]),
        ("de", ["Ich eröffne die 100. Sitzung des 13. Deutschen Bundestages.", "Abg. Mag. Müller hat das Wort."]),
        ("de", ["Das war 1996.", "Es kostet 3 Mio. DM im Jahr.", "Wir kommen zu Punkt 3.", "Das Wort hat Frau Roth."]),
        ("hr", ["Dana 22. prosinca 2003. godine govorio je dr. Sanader.", "Hvala."]),
        ("bs", ["Prema čl. 5. st. 2. Zakona, tj. od 1.1.1998. godine, to važi.", "Gosp. Ćeman je odsutan."]),
        ("sl", ["Po 3. odst. 88. čl. ustave je dr. Novak 15. 3. 2020 odstopil.", "To je npr. znano."]),
        ("fr", ["M. Dupont a parlé de l'art. 49 hier.", "Merci."]),
        ("sr", ["Ово је прва реченица.", "Ово је друга."]),
        ("en", ["My right hon. Friend Mr. Smith agrees.", "No. 10 does not."]),
    ],
)
def test_ordinals_and_abbreviations_do_not_end_a_sentence(language, expected):
    assert split_sentences([" ".join(expected)], language) == expected


def test_an_open_quotation_does_not_swallow_the_sentences_after_it():
    sentence = "Wer für diesen Antrag eintritt, den bitte ich um ein Zeichen."
    assert len(split_sentences([f"Er sagte: „Nein. {' '.join([sentence] * 8)} Es heißt „gut“."], "de")) == 10


def test_a_paragraph_that_was_cut_after_a_title_is_mended():
    assert split_sentences(["Riječ ima dr.", "Ivo Sanader.", "Hvala"], "hr") == ["Riječ ima dr. Ivo Sanader.", "Hvala"]


@given(
    st.lists(st.text('AbČж 3.?!„“"()-,', max_size=400).map(tidy), max_size=3), st.sampled_from(["de", "hr", "en", "el"])
)
def test_splitting_loses_no_text(paragraphs, language):
    assert "".join(split_sentences(paragraphs, language)).replace(" ", "") == "".join(paragraphs).replace(" ", "")


@pytest.mark.parametrize(
    ("written", "spoken"),
    [
        ("Pozdravljam Vladu. (Pljesak). Hvala (pljesak!), svima.", "Pozdravljam Vladu. Hvala, svima."),
        ("Prisežem. / P l j e s a k /", "Prisežem."),
        ("Glasamo. /Upadica: Sa amandmanom?", "Glasamo."),
        ("Хвала. (Аплауз.)", "Хвала."),
        ("Das ist so. (Lebhafter Beifall bei der SPD (Bayern)) Weiter.", "Das ist so. Weiter."),
        ("Ja (Volker Kauder [CDU/CSU]: Nein!) doch ({3}) [[Glocke]]", "Ja doch"),
    ],
)
def test_applause_and_heckling_are_not_the_speakers_words(written, spoken):
    assert tidy(without_interjections(written)) == spoken


@pytest.mark.parametrize(
    "text",
    [
        "Zakon (u daljem tekstu: himna) i/ili NN 12/03, 195/04.",
        "Das gilt (ohne Beifall zu suchen) für CDU/CSU (Köln).",
        "Das gilt (Zustimmung des Bundesrates vorausgesetzt) ab Mai.",
        "The cost (interruption of supply, lost wages) is high.",
    ],
)
def test_a_speakers_own_brackets_stay(text):
    assert without_interjections(text) == text


def test_punctuation_is_no_word():
    assert words_of(pl.Series(["„BDP-a“ – 1.000,50 € (it's) …"])).to_list() == [["BDP-a", "1.000,50", "it's"]]


def test_words_meet_across_scripts_and_cases():
    assert fold("ЉУБАВ") == fold("Ljubav")
    assert fold("İstanbul") == "istanbul"
    assert fold("Mißbrauch") == fold("Missbrauch")
    assert lemma_of("добри", "sr") == "dobar"


def test_passing_over_plain_words_changes_no_split_in_real_text(data):
    from reldi_tokeniser import tokeniser

    lines = (data / "corpora/sabor-plain.txt").read_text().splitlines()[:3000]
    plain = tokeniser.generate_tokenizer("hr")
    for start in range(0, len(lines), 10):
        text = tidy(" ".join(lines[start : start + 10]))
        expected = [
            "".join(token for token, _, _ in tokens) for tokens in tokeniser.process["standard"](plain, text, "hr")
        ]
        assert sentences._reldi_pieces(text, "hr") == expected
