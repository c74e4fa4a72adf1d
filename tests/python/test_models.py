"""Validation against pydantic models."""

from datetime import date, datetime, timezone
from typing import Annotated

import gluestick as gs
import pandas as pd
import pydantic
import pytest

NOON = datetime(2024, 3, 1, 12, tzinfo=timezone.utc)


class Line(pydantic.BaseModel):
    quantity: int


class Invoice(pydantic.BaseModel):
    issued: datetime
    due: Annotated[datetime, "noted"] | None = pydantic.Field(None, alias="dueAt")
    day: date | None = None
    reminders: list[datetime] = []
    lines: list[Line] = []


def test_date_time_fields_are_found_alone_and_in_unions():
    assert gs.get_model_datetime_fields(Invoice) == ["issued", "due"]


@pytest.mark.parametrize("alias", ["paidAt", pydantic.AliasChoices("paid_on", "paidAt")])
def test_a_date_time_under_a_validation_alias_gets_the_zone(alias):
    class Payment(pydantic.BaseModel):
        paid_at: datetime = pydantic.Field(validation_alias=alias)

    [payment] = gs.validate_model([{"paidAt": "2024-03-01 13:00"}], Payment, {"timezone": "Europe/Oslo"})
    assert payment.paid_at == NOON


@pytest.mark.parametrize("moment", ["2024-03-01 13:00", datetime(2024, 3, 1, 13), "2024-03-01T12:00:00Z"])
def test_a_date_time_with_no_zone_is_in_that_of_the_config(moment):
    record = {"issued": moment, "dueAt": moment}
    [invoice] = gs.validate_model([record], Invoice, {"timezone": "Europe/Oslo"})
    assert (invoice.issued, invoice.due) == (NOON, NOON)
    assert record == {"issued": moment, "dueAt": moment}


@pytest.mark.parametrize(
    ("record", "fault"),
    [
        ({"issued": NOON, "lines": [{"quantity": "few"}]}, r"lines\.0\.quantity.*few"),
        ({"issued": "soon"}, "issued.*soon"),
        ({"issued": pd.NaT}, "issued"),
        ({}, "issued.*missing"),
    ],
)
def test_an_invalid_record_is_named(record, fault):
    with pytest.raises(gs.CustomValidationError, match=f"record 1 is no valid Invoice.*{fault}") as caught:
        gs.validate_model([{"issued": NOON}, record], Invoice, {})
    assert caught.value.error == str(caught.value)


def test_invalid_records_can_be_logged_and_left_out(job):
    records = [{"issued": "soon"}, {"issued": NOON}, {"day": "never"}]
    assert gs.validate_model(records, Invoice, {}, raise_error=False) == [Invoice(issued=NOON)]
    logged = [line for line in (job.root / "error_log.txt").read_text().splitlines() if line.startswith("ERROR: ")]
    assert [line.split()[2] for line in logged] == ["0", "2", "2"]


def test_an_unknown_zone_is_not_blamed_on_the_records():
    with pytest.raises(gs.ArgumentError, match="Mars/Olympus"):
        gs.validate_model([{"issued": "2024-03-01"}], Invoice, {"timezone": "Mars/Olympus"}, raise_error=False)
