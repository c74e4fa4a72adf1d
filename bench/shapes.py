"""The streams that the benchmarks run on, and their made-up records."""

import random
import re
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from typing import Any

Column = tuple[dict[str, Any], Callable[[random.Random, int], Any], float]  # schema, maker, null share
Row = dict[str, Any]

WORDS = re.findall(
    r"\w+",
    "alder basin cedar delta ember fjord grove harbor inlet juniper kestrel lagoon meadow nickel orchard "
    "prairie quartz ridge summit tundra upland valley willow yarrow zenith invoice renewal shipment",
)
ACCENTED = ["Zoë", "Müller", "São Paulo", "東京", "Łódź", "naïve", "Ελλάδα", "🙂"]


def kind(schema: dict[str, Any]) -> str:
    """The JSON type of a column, or `date-time`."""
    return str(schema.get("format") or schema.get("type", ["null", "string"])[1])


def typed(name: str, **extra: Any) -> dict[str, Any]:
    return {"type": ["null", name], **extra}


def words(rng: random.Random, low: int, high: int) -> str:
    picked = rng.choices(WORDS, k=rng.randint(low, high))
    if rng.random() < 0.05:
        picked.append(rng.choice(ACCENTED))
    return " ".join(picked)


def prose(rng: random.Random, _: int) -> str:
    joints = [". ", ", ", ".\n", ' "', '" ', ": "]
    return "".join(words(rng, 4, 14) + rng.choice(joints) for _ in range(rng.randint(2, 20))) + "end"


def moment(rng: random.Random, _: int) -> str:
    at = datetime(2020, 1, 1) + timedelta(milliseconds=rng.randrange(190_000_000_000))
    return at.strftime("%Y-%m-%dT%H:%M:%S.%fZ")


def money(rng: random.Random, _: int) -> float:
    return rng.randrange(1, 5_000_000) / 100


def reference(rng: random.Random, _: int) -> dict[str, Any]:
    return {"value": str(rng.randrange(900)), "name": words(rng, 1, 3) if rng.random() < 0.9 else None}


def lines(rng: random.Random, row: int) -> list[dict[str, Any]]:
    return [
        {
            "Id": str(n),
            "Amount": money(rng, row),
            "Description": words(rng, 2, 6),
            "Taxable": rng.random() < 0.5,
            "Detail": {"ItemRef": reference(rng, row), "Qty": rng.randint(1, 40)},
        }
        for n in range(rng.randint(1, 6))
    ]


KEY: Column = (typed("string"), lambda r, i: f"003{i:09d}{r.getrandbits(24):06X}", 0)
TEXT: Column = (typed("string"), lambda r, _: words(r, 1, 3), 0.1)
COUNT: Column = (typed("integer"), lambda r, _: r.randrange(10 ** r.randint(1, 7)), 0.1)
MONEY: Column = (typed("number"), money, 0.1)
RATIO: Column = (typed("number"), lambda r, _: r.random(), 0.1)
FLAG: Column = (typed("boolean"), lambda r, _: r.random() < 0.3, 0.05)
MOMENT: Column = (typed("string", format="date-time"), moment, 0.02)
REFERENCE = typed("object", properties={"value": typed("string"), "name": typed("string")})
LINE = typed(
    "object",
    properties={
        "Id": typed("string"),
        "Amount": typed("number"),
        "Description": typed("string"),
        "Taxable": typed("boolean"),
        "Detail": typed("object", properties={"ItemRef": REFERENCE, "Qty": typed("integer")}),
    },
)


def foreign_text(low: int, high: int) -> Column:
    letters = "東京大阪請求書注文абвгдежзαβγδεζéüñç 🙂"
    return typed("string"), lambda r, _: "x" + "".join(r.choices(letters, k=r.randint(low, high))), 0.05


CONTACTS: dict[str, Column] = {
    "id": KEY,
    "first_name": TEXT,
    "last_name": TEXT,
    "email": (typed("string"), lambda r, i: f"{r.choice(WORDS)}{i}@example.com", 0.05),
    "phone": (typed("string"), lambda r, _: f"+1 555 01{r.randrange(100):02d}", 0.3),
    "company": (typed("string"), lambda r, _: words(r, 1, 2) + r.choice(["", ", Inc."]), 0.1),
    "stage": (typed("string"), lambda r, _: r.choice(["lead", "customer", "churned"]), 0),
    "postal_code": (typed("string"), lambda r, _: f"{r.randrange(100_000):05d}", 0.2),
    "owner_id": (typed("integer"), lambda r, _: r.randrange(10**11, 10**13), 0.1),
    "visits": COUNT,
    "revenue": MONEY,
    "score": RATIO,
    "is_active": FLAG,
    "opted_out": FLAG,
    "created_at": MOMENT,
    "updated_at": MOMENT,
}
SHAPES: dict[str, dict[str, dict[str, Column]]] = {
    "flat": {"contacts": CONTACTS},
    "nested": {
        "invoices": {
            "id": KEY,
            "CustomerRef": (REFERENCE, reference, 0.02),
            "Line": (typed("array", items=LINE), lines, 0),
            "TotalAmt": MONEY,
            "Paid": FLAG,
            "TxnDate": MOMENT,
        }
    },
    "wide": {
        "accounts": {"id": KEY}
        | {
            f"Custom_Field_{n}__c": (schema, make, 0.75)
            for n, (schema, make, _) in enumerate([TEXT, TEXT, COUNT, MONEY, FLAG, MOMENT] * 50)
        }
    },
    "text": {"tickets": {"id": KEY, "subject": TEXT, "body": (typed("string"), prose, 0), "created_at": MOMENT}},
    "foreign": {"notes": {"id": KEY, "title": foreign_text(3, 20), "body": foreign_text(50, 400)}},
    "streams": {
        f"object_{n:03d}": CONTACTS | {f"Custom_Field_{k}__c": (*TEXT[:2], 0.9) for k in range(120)} for n in range(200)
    },
}


def record_schema(columns: dict[str, Column]) -> dict[str, Any]:
    return {"type": "object", "properties": {name: column[0] for name, column in columns.items()}}


def records(columns: dict[str, Column], rows: int, rng: random.Random) -> Iterator[Row]:
    for i in range(rows):
        yield {name: None if rng.random() < nulls else make(rng, i) for name, (_, make, nulls) in columns.items()}
