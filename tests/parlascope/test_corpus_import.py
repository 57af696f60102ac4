import gzip
import io
import random
import tarfile
import zipfile
from contextlib import suppress
from datetime import date

import polars as pl
import pytest
from django.conf import settings

from parlascope.corpus.imports import archives
from parlascope.corpus.models import Corpus
from parlascope.corpus.store import PUBLIC_COLUMNS
from parlascope.errors import UserError
from parlascope.text.words import words_of
from tests.support import import_corpus, sentences_of, write

pytestmark = pytest.mark.django_db

SITTING = """<TEI xmlns="http://www.tei-c.org/ns/1.0" xml:id="ParlaMint-XX_{day}" xml:lang="en">
<teiHeader><profileDesc><settingDesc><setting><date when="{day}"/></setting></settingDesc></profileDesc></teiHeader>
<text><body>
<u who="#chair" ana="#chair" xml:id="u1"><seg>The sitting is open.</seg></u>
<note>Between speeches.</note>
<u who="#mover" ana="#regular" xml:id="u2"><seg>We agree <kinesic><desc>Applause</desc></kinesic>, as ever.
<vocal><desc>No!</desc></vocal>Thank<note>sic</note>you.</seg></u>
</body></text></TEI>"""
PEOPLE = """<teiCorpus xmlns="http://www.tei-c.org/ns/1.0">
<listOrg><org xml:id="a" role="politicalParty"><orgName full="abb">NA</orgName></org>
<org xml:id="b" role="politicalParty"><orgName full="abb">B</orgName></org>
<relation name="coalition" mutual="#a" from="2000"/><relation name="opposition" active="#b" from="2000"/></listOrg>
<listPerson><person xml:id="mover"><persName><surname>Mover</surname><forename>Test</forename></persName>
<sex value="F"/><birth when="1960-11-21"/>
<affiliation ref="#a" role="member" from="2000" to="2005-06"/><affiliation ref="#b" role="member" from="2005-06-30"/>
</person></listPerson></teiCorpus>"""
DAYS = ["1999-01-01", "2005-06-29", "2005-06-30"]


@pytest.fixture
def release(tmp_path):
    for day in DAYS:
        write(tmp_path, f"release/{day[:4]}/{day}.xml", SITTING.format(day=day))
    write(tmp_path, "release/root.xml", PEOPLE)
    write(tmp_path, "release/README.md", "About this release")
    return tmp_path / "release"


def test_parlamint_speeches_become_sentences_with_their_speaker_on_that_day(release):
    corpus = import_corpus("X", release, language="en")
    rows = sentences_of(corpus)
    assert rows["sentence"].to_list() == ["The sitting is open.", "We agree, as ever.", "Thank you."] * 3
    assert rows.select("is_chair", "name", "gender", "birth_year", "parliament", "position").rows()[:3] == [
        (True, "chair", None, None, "XX", 1),
        (False, "Mover, Test", "F", 1960, "XX", 1),
        (False, "Mover, Test", "F", 1960, "XX", 2),
    ]
    assert rows.filter(position=2).select("date", "party", "party_status").rows() == [
        (date(1999, 1, 1), None, None),
        (date(2005, 6, 29), "NA", "Coalition"),
        (date(2005, 6, 30), "B", "Opposition"),
    ]
    assert [entry["file"] for entry in corpus.current.left_out] == ["release/README.md"]


def test_page_breaks_divide_no_sentence_and_a_new_name_makes_no_new_speaker(tmp_path):
    names = (
        '<persName to="2005"><surname>Old</surname></persName><persName from="2006"><surname>New</surname></persName>'
    )
    day = "<setting><date when='2001-01-01'/></setting>"
    speech = (
        "<seg>Wir präsentie-</seg><pb/><seg>ren ein</seg><pb/><seg>Modell. Diese Vor- <pb/>\n schläge gelten.</seg>"
        "<pb/><seg>Ein Titel</seg><seg>Luft- <pb/> und Raumfahrt der Euro- <pb/> Staaten.</seg>"
    )
    header = f'<teiHeader>{day}<listPerson><person xml:id="P">{names}</person></listPerson></teiHeader>'
    tei = f'<TEI xmlns="http://www.tei-c.org/ns/1.0">{header}<text><body><u who="#P">{speech}</u></body></text></TEI>'
    sentences = sentences_of(import_corpus("C", write(tmp_path, "t.xml", tei), language="de"))
    assert list(sentences["sentence"]) == [
        "Wir präsentieren ein Modell.",
        "Diese Vorschläge gelten.",
        "Ein Titel",
        "Luft- und Raumfahrt der Euro-Staaten.",
    ]
    assert set(sentences["name"]) == {"New"}


def test_archives_and_copies_give_the_same_corpus_as_the_folder(release, tmp_path):
    with tarfile.open(tmp_path / "inner.tar.xz", "w:xz") as tar:
        tar.add(release, "anything")
    with zipfile.ZipFile(tmp_path / "outer.zip", "w") as outer:
        outer.write(tmp_path / "inner.tar.xz", "inner.tar.xz")
        outer.writestr("__MACOSX/._x.xml", "not XML")
    expected = sentences_of(import_corpus("folder", release, language="en"))
    assert sentences_of(import_corpus("nested", tmp_path / "outer.zip", language="en")).equals(expected)
    assert sentences_of(import_corpus("twice", release, tmp_path / "outer.zip", language="en")).equals(expected)


def test_a_table_of_speeches(tmp_path):
    table = "ID;Date;Speaker;Party;Sex;Birth year;Role;Text\n007;27.03.2019;A;NA;female;1956;Chairperson;One. Two.\n"
    path = write(tmp_path, "t.csv.gz", gzip.compress(f"{table}007;;B;;;;Committee chair;Three.\n".encode()))
    rows = sentences_of(import_corpus("T", path, language="en", parliament="GB")).select(PUBLIC_COLUMNS)
    assert rows.rows()[1:] == [
        ("Two.", "t.csv", "007", date(2019, 3, 27), "GB", "A", "NA", None, "F", 1956, True, 2, 1),
        ("Three.", "t.csv", "007~2", None, "GB", "B", None, None, None, None, False, 1, 1),
    ]


def test_tokens_spell_out_each_sentence(corpus):
    for part in corpus.current.store.parts:
        sentences, vocabulary = part.sentences().collect(), part.vocabulary()
        assert vocabulary["form"].gather(part.tokens()).equals(words_of(sentences["sentence"]).explode())
        assert vocabulary["count"].sum() == sentences["words"].sum()


def test_one_broken_file_leaves_no_corpus_and_no_files(release):
    write(release, "2005/broken.xml", SITTING.format(day="2005-07-01")[:-30])
    stored = set(settings.HOME.glob("corpora/*"))
    with pytest.raises(UserError, match=r"release/2005/broken\.xml, line 7: the XML is malformed"):
        import_corpus("X", release, language="en")
    assert not Corpus.objects.exists()
    assert set(settings.HOME.glob("corpora/*")) == stored


def test_the_wrong_language_is_refused(release):
    with pytest.raises(UserError, match=r"in English \(en\), not German"):
        import_corpus("X", release, language="de")


def test_xml_cannot_read_another_file(tmp_path):
    other = write(tmp_path, "other.txt", "private")
    path = write(tmp_path, "x.xml", f'<!DOCTYPE TEI [<!ENTITY e SYSTEM "{other.as_uri()}">]><TEI><u>Say &e;</u></TEI>')
    with pytest.raises(UserError, match="malformed"):
        import_corpus("X", path, language="en")


def test_a_dtd_is_never_loaded(tmp_path):
    dtd = write(tmp_path, "x.dtd", "<!BROKEN")
    path = write(tmp_path, "x.xml", f'<!DOCTYPE TEI SYSTEM "{dtd.as_uri()}"><TEI><u>Hello.</u></TEI>')
    assert sentences_of(import_corpus("X", path, language="en"))["sentence"].to_list() == ["Hello."]


def test_an_archive_cannot_write_outside_its_folder(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("../../../escaped.csv", "text\nHello.")
    [(path, _)] = archives.Unpacker(tmp_path / "out", print).unpack(tmp_path / "a.zip", "a.zip", 0)
    assert path.resolve().is_relative_to(tmp_path / "out")


def test_archives_past_their_limits_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "MAX_EXPANSION_FROM_BYTES", 1000)
    with pytest.raises(UserError, match="unpacks to more than 500 times"):
        import_corpus("X", write(tmp_path, "a.csv.gz", gzip.compress(b"a" * 2**23)), language="en")
    nested = b"text\nHello."
    for _ in range(4):
        nested = gzip.compress(nested)
    with pytest.raises(UserError, match="nested more than 3 deep"):
        import_corpus("X", write(tmp_path, "a.csv.gz.gz.gz.gz", nested), language="en")


@pytest.mark.parametrize("name", ["a.zip", "a.tar.xz", "a.csv.gz", "a.csv.bz2"])
def test_a_damaged_archive_is_named(tmp_path, name):
    with pytest.raises(UserError, match=f"{name}: the archive is damaged"):
        import_corpus("X", write(tmp_path, name, "not an archive"), language="en")


@pytest.mark.parametrize("packing", ["gz", "xz", "bz2"])
def test_a_flipped_bit_in_a_tar_archive_never_changes_or_drops_a_file(tmp_path, packing):
    chance, packed = random.Random(1), io.BytesIO()
    texts = [chance.randbytes(300).hex().encode() for _ in range(9)]
    with tarfile.open(fileobj=packed, mode=f"w:{packing}") as tar:
        for number, text in enumerate(texts):
            (member := tarfile.TarInfo(f"{number}.txt")).size = len(text)
            tar.addfile(member, io.BytesIO(text))
    for turn in range(30):
        damaged = bytearray(packed.getvalue())
        damaged[chance.randrange(len(damaged))] ^= 1 << chance.randrange(8)
        archive = write(tmp_path, f"a.tar.{packing}", bytes(damaged))
        with suppress(UserError):
            found = archives.Unpacker(tmp_path / str(turn), str).unpack(archive, "a", 0)
            assert [path.read_bytes() for path, _ in found] == texts


def test_a_tar_archive_that_is_cut_between_two_files_is_refused(tmp_path):
    with tarfile.open(tmp_path / "whole.tar", "w", format=tarfile.GNU_FORMAT) as tar:
        for name in ("a.csv", "b.csv"):
            tar.add(write(tmp_path, name, f"text\n{name}"), name)
    with pytest.raises(UserError, match="cut short"):
        import_corpus("X", write(tmp_path, "a.tar", (tmp_path / "whole.tar").read_bytes()[:1024]), language="en")


def test_metadata_without_its_text_is_reported(tmp_path):
    paths = [write(tmp_path, name, "text\nHello.") for name in ("a.csv", "speeches-meta.tsv")]
    assert [each["file"] for each in import_corpus("X", *paths, language="en").current.left_out] == [paths[1].name]


def test_an_upload_is_queued_and_a_server_path_is_for_admins(client, cast, release):
    client.force_login(cast.lead)
    form = {"name": "Up", "language": "en"}
    assert "Give at least one file" in client.post("/corpora/import/", form | {"server_paths": release}).text
    upload = io.BytesIO(b"text\nHello.")
    upload.name = "a.csv"
    assert client.post("/corpora/import/", form | {"files": upload}).url.startswith("/jobs/")


@pytest.mark.parametrize(
    ("file", "speeches", "chair"), [("ParlaMint-HR.xml", 709, 335), ("ParlaMint-BA.xml", 328, 162)]
)
def test_real_parlamint_drafts(data, file, speeches, chair):
    corpus = import_corpus("X", data / "corpora" / file, language="hr")
    summary = corpus.current.summary
    assert summary["speeches"] == speeches
    assert summary["chair_speeches"] == chair
    assert summary["first_date"] is None
    assert not sentences_of(corpus)["sentence"].str.contains(r"(?i)[(/] ?(pljesak|upadic|aplauz)").any()


def test_real_annotated_tei_keeps_its_sentences_and_lemmas(data):
    corpus = import_corpus("X", data / "formats/parlamint/ParlaMint-HR_T06S12.classla.xml", language="hr")
    assert sentences_of(corpus).height == 31
    assert sentences_of(corpus)["sentence"][0].endswith("u pogledu Mandatno-imunitetnog povjerenstva.")
    assert corpus.current.store.vocabulary().filter(form="Sesvečana").collect()["lemma"].to_list() == ["Sesvečan"]


def test_real_germaparl(data):
    rows = sentences_of(import_corpus("X", data / "formats/bundestag/BT_13_100.xml", language="de"))
    assert rows.select("sentence", "date", "name", "party", "is_chair").row(1) == (
        "Ich eröffne die 100. Sitzung des 13. Deutschen Bundestages.",
        *(date(1996, 4, 24), "Hans-Ulrich Klose", "SPD", True),
    )
    assert rows.filter(pl.col("sentence").str.contains("Beifall bei")).is_empty()


def test_a_cut_copy_does_not_push_out_the_whole_one(data):
    copies = [data / "formats/parlamint/truncated.xml", data / "corpora/ParlaMint-BA.xml"]
    assert import_corpus("X", *copies, language="bs").current.summary["speeches"] == 328


def test_real_truncated_file(data):
    with pytest.raises(UserError, match=r"^truncated\.xml, line 3185: "):
        import_corpus("X", data / "formats/parlamint/truncated.xml", language="bs")
    assert not Corpus.objects.exists()
