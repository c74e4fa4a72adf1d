"""Random taps, and a model of what a SQL target makes of Singer messages. Numbers are `Decimal` or `int` throughout."""

import json
from datetime import datetime, timedelta, timezone
from decimal import Decimal

TEXTS = [
    *["", " ", "NA", "null", "None", "true", "42", "007", "1.50", "-0", "1,234", "(1,2)", "[1, 2]", '{"a": 1}', '"q"'],
    *[
        "a,b",
        "a;b",
        "auth0|ab11",
        "two\r\nlines",
        "\n",
        "\t",
        " padded ",
        "back\\slash",
        "\ufeffmark",
        "\x00",
        "Zoë 🦊",
    ],
    *["2024-03-01", "03/04/2024", "2024-03-01T12:00:00+02:00", "x" * 70],
]
NUMBERS = [
    "0.1",
    "1.50",
    "80",
    "-0.0",
    "7.0",
    "1E+30",
    "1.5E-11",
    "99999999999999.99",
    "1.123456789012345678",
    "1E+400",
]
INTEGERS = [0, 1, -7, 42, 2**53 + 1, -(2**63), 2**64, 10**30]
NAMES = ["", "a", "A", " a", "b,c", 'q"', "é", "x|y", "two\nlines", "type", "1", "doc", "note"]
KINDS = ["string", "integer", "number", "boolean", "object", "array"]


def dumps(value):
    if isinstance(value, Decimal):
        return str(value)
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)}: {dumps(item)}" for key, item in value.items()) + "}"
    return "[" + ", ".join(map(dumps, value)) + "]" if isinstance(value, list) else json.dumps(value)


def to_lines(messages):
    return "".join(dumps(message) + "\n" for message in messages)


def from_lines(text):
    return [json.loads(line, parse_float=Decimal) for line in text.split("\n")[:-1]]


def draw_moment(random):
    zone = timezone(timedelta(minutes=random.choice([0, 120, -330])))
    year, micros = random.choice([2, 1969, 2024, 9998]), random.choice([0, 250_000, 123_456])
    return datetime(year, 3, 1, 12, 0, random.randrange(60), micros, zone).isoformat()


def draw_schema(random, depth=0):
    """The schema of a field."""
    kind = random.choice([*KINDS, "string", "date-time", "date", "singer.decimal", "several", "any", "anyOf"])
    if kind in ("date-time", "date", "singer.decimal"):
        return {"type": ["string", "null"], "format": kind}
    if kind in ("several", "anyOf"):
        kinds = random.sample(KINDS, random.randint(2, 4))
        return {"type": [*kinds, "null"]} if kind == "several" else {"anyOf": [{"type": k} for k in [*kinds, "null"]]}
    if kind == "any":
        return {}
    schema = {"type": random.choice([["null", kind], [kind, "null"], kind])}
    if kind == "object" and depth < 2 and random.random() < 0.7:
        schema["properties"] = {name: draw_schema(random, depth + 1) for name in random.sample(NAMES, 2)}
        schema |= random.choice([{}, {"additionalProperties": False}, {"required": list(schema["properties"])}])
    elif kind == "array" and depth < 2 and random.random() < 0.7:
        schema["items"] = draw_schema(random, depth + 1)
    elif random.random() < 0.3:
        schema |= {"string": {"maxLength": 5}, "integer": {"minimum": 0}, "number": {"enum": [80]}}.get(kind, {})
    return schema


def draw_value(random, schema, unruliness, depth=0):
    """A value of the schema's type, which may break its bounds or, as often as `unruliness` says, be of any type."""
    if random.random() < 0.15:
        return None
    if random.random() < unruliness:
        schema = {}
    kinds = schema.get("type") or [branch["type"] for branch in schema.get("anyOf", [])] or KINDS
    kind = kinds if isinstance(kinds, str) else random.choice([kind for kind in kinds if kind != "null"])
    if kind == "object":
        fields = schema.get("properties") or {key: {} for key in random.sample(NAMES, 2 if depth < 2 else 0)}
        return {name: draw_value(random, field, unruliness, depth + 1) for name, field in fields.items()}
    if kind == "array":
        count = random.randrange(3) if depth < 2 else 0
        return [draw_value(random, schema.get("items", {}), unruliness, depth + 1) for _ in range(count)]
    if "format" in schema:
        moment = draw_moment(random)
        return {"date-time": moment, "date": moment[:10]}.get(schema["format"]) or random.choice(NUMBERS)
    value = random.choice({"string": TEXTS, "integer": INTEGERS, "number": NUMBERS, "boolean": [True, False]}[kind])
    return Decimal(value) if kind == "number" else value


class RandomStream:
    """A table whose fields drift. It is synced whole under a new version each time, or in parts under one or none."""

    def __init__(self, random, name, unruliness, drifts):
        self.random, self.name, self.unruliness, self.drifts = random, name, unruliness, drifts
        self.keys = random.choice([["id"], ["id"], []])
        self.method = random.choice(["plain", "incremental", "activates first", "activates last"])
        self.version = 1
        self.fields = {name: draw_schema(random) for name in random.sample(NAMES, random.randint(1, 5))}

    def schema(self):
        properties = {name: {"type": "integer"} for name in self.keys} | self.fields
        body = {"type": "object", "properties": properties}
        return {"type": "SCHEMA", "stream": self.name, "schema": body, "key_properties": self.keys}

    def drift(self):
        name = self.random.choice(NAMES)
        if name in self.fields and len(self.fields) > 1 and self.random.random() < 0.5:
            del self.fields[name]
        else:
            self.fields[name] = draw_schema(self.random)

    def record(self):
        random = self.random
        record = {name: random.randrange(8) for name in self.keys}
        for name in random.sample(list(self.fields), random.randint(len(self.fields) - 1, len(self.fields))):
            record[name] = draw_value(random, self.fields[name], self.unruliness)
            # Neither is a date-time, and both are documented to go out as null.
            if self.fields[name].get("format") == "date-time" and record[name] in ("", " "):
                record[name] = None
        message = {"type": "RECORD", "stream": self.name, "record": record}
        return message if self.method == "plain" else message | {"version": self.version}

    def sync(self):
        self.version += self.method.startswith("activates")
        activation = {"type": "ACTIVATE_VERSION", "stream": self.name, "version": self.version}
        if self.drifts and self.random.random() < 0.5:
            self.drift()
        yield self.schema()
        if self.method in ("incremental", "activates first"):
            yield activation
        for _ in range(self.random.choice([0, 1, 4, 12])):
            if self.drifts and self.random.random() < 0.05:
                self.drift()
                yield self.schema()
            yield self.record()
        if self.method == "activates last":
            yield activation


def random_syncs(random, count=3, drifts=True):
    """Yields the messages of each of a tap's syncs, with its streams interleaved."""
    unruliness = random.choice([0, 0, 0.1])
    streams = [RandomStream(random, name, unruliness, drifts) for name in ("shop/orders", "public-a.b", "items")]
    for number in range(count):
        queues = [list(stream.sync()) for stream in streams if random.random() < 0.9]
        messages = []
        while queues := [queue for queue in queues if queue]:
            messages.append(random.choice(queues).pop(0))
        yield [
            *messages,
            {"type": "STATE", "value": {"bookmarks": {"sync": number, "at": Decimal("0.1" + "0" * 20 + "1")}}},
        ]


def typed(value):
    """A form in which true differs from 1, and 1 does not from 1.0."""
    if isinstance(value, dict):
        return {key: typed(item) for key, item in value.items()}
    if isinstance(value, list):
        return [typed(item) for item in value]
    return ("boolean", value) if isinstance(value, bool) else value


def as_instant(value):
    try:
        moment = datetime.fromisoformat(value.replace("Z", "+00:00"))
    except (AttributeError, ValueError):
        return value
    return moment if moment.tzinfo else moment.replace(tzinfo=timezone.utc)


class Target:
    """Upserts the declared fields by key, and deletes on ACTIVATE_VERSION or `_sdc_deleted_at`.

    `times` has each (stream, field) that the tap has declared a date-time, whose text is compared as an instant.
    """

    def __init__(self, times):
        self.times, self.schemas, self.rows, self.state = times, {}, {}, None

    def take(self, messages):
        for message in messages:
            stream = message.get("stream")
            if message["type"] == "STATE":
                self.state = message["value"]
            elif message["type"] == "SCHEMA":
                self.schemas[stream] = message
                self.rows.setdefault(stream, [])
            elif message["type"] == "ACTIVATE_VERSION":
                self.rows[stream] = [row for row in self.rows[stream] if row["version"] == message["version"]]
            else:
                self.upsert(stream, message["record"], message.get("version"))

    def upsert(self, stream, record, version):
        keys, fields = self.schemas[stream]["key_properties"], self.schemas[stream]["schema"]["properties"]
        assert set(record) <= set(fields)
        key, rows = [record[name] for name in keys], self.rows[stream]
        row = next((row for row in rows if keys and row["key"] == key), None)
        if row is None:
            rows.append(row := {"key": key, "values": {}})
        row["version"] = version
        for name in fields:
            value = record.get(name)
            row["values"][name] = typed(as_instant(value) if (stream, name) in self.times else value)
        if record.get("_sdc_deleted_at"):
            rows.remove(row)

    def tables(self):
        return {
            stream: [
                {k: v for k, v in row["values"].items() if v is not None}
                for row in sorted(rows, key=lambda r: r["key"])
            ]
            for stream, rows in self.rows.items()
        }


def find_times(messages):
    return {
        (message["stream"], name)
        for message in messages
        if message["type"] == "SCHEMA"
        for name, field in message["schema"]["properties"].items()
        if field.get("format") == "date-time"
    }
