"""Reports as the commands print them."""

from collections.abc import Sequence

from parlascope.ui.console import print_table
from training.methods.result_table import Table
from training.models import Report
from training.reports import tables


def print_result(table: Table, notes: Sequence[str] = ()) -> None:
    print(f"\n{table.title}")
    print_table(table.headings, table.cells)
    if note := " ".join(filter(None, [table.note, *notes])):
        print(note)


def print_report(report: Report, warnings: Sequence[str] = ()) -> None:
    print(" ".join(report.notes()))
    for table in tables.all_tables(report):
        if not table.is_only_for_download:
            print_result(table)
    for remark in [*warnings, *report.warnings, *report.dataset.notes_for_models]:
        print(f"\n{remark}")
