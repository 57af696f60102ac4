"""From one's own term lists to a sentence and the report, in a browser and through the real workers."""

import zipfile

from playwright.sync_api import expect

from parlascope.corpus.invented import ISLANDS, QUALITIES, UPLANDS
from tests.browser.test_every_page import LOOKS, faults_of
from tests.support import import_corpus, invented_file, write


def test_a_bias_study_from_the_editor_to_the_report(server, new_page, cast, tmp_path):
    import_corpus("C", invented_file(tmp_path, {1990: (30_000, 0.9), 2000: (30_000, -0.9)}), language="en")
    page = new_page(server, cast.lead, **LOOKS["phone"])
    page.goto("/bias/specifications/edit/")
    page.get_by_label("Name").fill("Regions")
    page.get_by_label("T1: its words").fill(", ".join([*UPLANDS, "shephard"]))
    page.get_by_label("T2: its words").fill("\n".join(ISLANDS))
    page.get_by_role("button", name="Add a view").click()
    for number, view in enumerate(["order", "economy"]):
        for field, text in zip(["name", "A1", "A2"], [view, *map(", ".join, QUALITIES[view])], strict=True):
            page.fill(f"#id_views-{number}-{field}", text)
    page.get_by_role("button", name="Use it in an analysis").click()

    expect(page.get_by_label("My periods")).to_be_hidden()
    page.get_by_label("My own periods").check()
    page.get_by_label("My periods").fill("Early, 1990, 2000\nLate, 2000, 2009")
    page.get_by_role("button", name="Check the terms").click()
    expect(page.get_by_role("alert")).to_contain_text("line 2: “Late” overlaps “Early”")
    page.get_by_label("My periods").fill("Early, 1990, 1999\nLate, 2000, 2009")
    page.get_by_label("Count speech from the chair").uncheck()
    page.get_by_role("button", name="Check the terms").click()
    expect(page.get_by_role("listitem").filter(has_text="shephard")).to_contain_text("shepherd (", timeout=60_000)
    faults = faults_of(page, "phone-bias-check")
    page.get_by_label("Name of the analysis").fill("Mine")
    page.get_by_role("button", name="Edit the lists").click()
    page.get_by_label("T1: its words").fill(", ".join(UPLANDS))
    page.get_by_role("button", name="Use it in an analysis").click()
    expect(page.get_by_label("My periods")).to_have_value("Early, 1990-01-01, 1999-12-31\nLate, 2000-01-01, 2009-12-31")
    expect(page.get_by_label("Count speech from the chair")).not_to_be_checked()
    page.get_by_role("button", name="Check the terms").click()
    expect(page.get_by_label("Name of the analysis")).to_have_value("Mine", timeout=60_000)
    expect(page.get_by_text("shephard")).to_have_count(0)
    page.get_by_role("button", name="Start the analysis").click()

    expect(page.get_by_text("In Early, the mean shows more bias than random targets get.")).to_be_visible(
        timeout=60_000
    )
    expect(page.get_by_role("link", name="Test them against shuffled speeches")).to_be_visible()
    page.get_by_role("link", name="Every score of CBT").click()
    page.locator("#cbt tbody a").first.click()
    page.get_by_role("link", name="sailor").click()
    expect(page.locator("#sentences mark").first).to_have_text("sailor")
    page.get_by_role("link", name="Report").click()
    with page.expect_download() as report:
        page.get_by_role("link", name="Download the report").click()
    page.goto(f"file://{zipfile.ZipFile(report.value.path()).extract('report.html', tmp_path)}")
    faults += faults_of(page, "phone-bias-report")

    page.goto("/bias/vectors/")
    page.set_input_files("#id_vectors", write(tmp_path, "v.vec", "miner 1 2\n"))
    page.get_by_role("button", name="Score the vectors").click()
    expect(page.locator("#scores")).to_contain_text("Too few known terms", timeout=60_000)
    assert faults + faults_of(page, "phone-bias-own-vectors") == []
