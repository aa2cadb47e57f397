import pytest

from inwards_engine import ConfigError, Project
from tests.rules_code.marks import assert_marks, table

MODELS = "shop/infrastructure/models.py"
ON = '[tool.inwards.rules]\nextend-select = ["INW016"]\n'
OPTIONS = "[tool.inwards.rules.orm-naming]\n"
NO_CONVENTION = OPTIONS + "require-naming-convention = false\n"


def tables(*names):
    return "import sqlalchemy as sa\n" + "".join(f'sa.Table("{name}", m)\n' for name in names)


ROWS = {
    "singular": tables("status", "address", "analysis", "metrics", "gas", "news", "users_role"),
    "odd tables": """
        from sqlalchemy import Table
        Table("people", m)  # !
        Table("order_items", m)  # !
        Table("OrderItems", m)  # !
        Table("_hidden", m)  # !
        Table(name, m)
    """,
    "another library's table": "from rich.table import Table\nimport sqlalchemy\nTable('Rows')\n",
    "annotations": """
        from datetime import date, datetime, time
        from typing import Annotated, Optional
        from sqlalchemy.orm import Mapped, column_property, mapped_column
        Stamp = Annotated[datetime, mapped_column()]
        class Mixin:
            created: Mapped[Stamp]  # !
            closed: Mapped[Optional[datetime]] = mapped_column(Utc)  # !
            born: Mapped["date | None"]  # !
            opens: Mapped[time]
            plain: datetime
            latest: Mapped[datetime] = column_property(x)
            seen_at: Mapped[datetime]
    """,
    "types and names": """
        import datetime
        import sqlalchemy as sa
        from sqlalchemy.dialects.postgresql import TIMESTAMP
        from sqlalchemy.orm import Mapped, mapped_column
        class Row:
            a = sa.Column(TIMESTAMP(timezone=True))  # !
            b_at = sa.Column(
                "b",  # !
                sa.DateTime,
            )
            c = sa.Column(type_=sa.DATE)  # !
            d = sa.Column(unknown, sa.Date)
            e_date: Mapped[datetime.datetime] = mapped_column(sa.Date)
            f: Mapped[datetime.datetime] = mapped_column(sa.Integer)
    """,
    "Flask-SQLAlchemy": {
        "shop/infrastructure/db.py": "from flask_sqlalchemy import SQLAlchemy\ndb = SQLAlchemy()\n",
        MODELS: "from .db import db\nclass Row(db.Model):\n    a = db.Column(db.DateTime)  # !\n",
    },
    "SQLModel": """
        from datetime import date, datetime
        from typing import ClassVar
        from sqlmodel import Column, DateTime, Field, SQLModel
        class Heroes(SQLModel, table=True):  # !
            born: date | None = None  # !
            seen: datetime = Field(default=None)  # !
            left: datetime = Field(sa_column=Column("left_at", DateTime))
            epoch: ClassVar[date]
        class Named(SQLModel):
            @declared_attr
            def __tablename__(cls): ...
        class Teams(Named, table=True): ...
    """,
    "Django": """
        from django import forms
        from django.db import models
        class Post(models.Model):
            created = models.DateTimeField()  # !
            day = models.DateField(db_column="start_date")
            end_date = models.DateField(
                db_column="end",  # !
            )
            class Meta:
                db_table = "posts"  # !
        class Tag(models.Model):
            class Meta:
                db_table = '"blog"."tag"'
        class Search(forms.Form):
            since = forms.DateField()
    """,
    "a migration": "from alembic import op\n" + tables("users"),
    "snake": {"options": 'table-name = "snake"', MODELS: tables("users") + "sa.Table('A')  # !"},
    "no scheme": {"options": "table-name = false", MODELS: tables("Users")},
}


@table(ROWS)
def test_rows(check_shop, row):
    assert_marks(check_shop, "INW016", row, MODELS, NO_CONVENTION)


def findings(shop, text, config=NO_CONVENTION, paths=None):
    shop.configure(ON + config)
    shop.write({MODELS: text})
    return Project(shop.root / "pyproject.toml").check(paths).findings


@pytest.mark.parametrize(("plural", "singular", "count"), [(4, 0, 4), (9, 1, 1), (8, 1, 8)])
def test_a_habit_takes_five_names_and_nine_in_ten(shop, plural, singular, count):
    text = tables(*(f"t{n}_rows" for n in range(plural)), *(f"t{n}_row" for n in range(singular)))
    assert len(findings(shop, text)) == count
    assert len(findings(shop, text, paths=[MODELS])) == plural


@pytest.mark.parametrize(("last", "value"), [("e_on", '"_on"'), ("e_time", "false")])
def test_a_habit_names_the_option_that_fits(shop, last, value):
    columns = (f'sa.Column("{n}", sa.DateTime)\n' for n in ("a_on", "b_on", "c_on", "d_on", last))
    [found] = findings(shop, tables() + "".join(columns))
    assert f"datetime-suffix = {value} fits" in found.message


@pytest.mark.parametrize(
    ("base", "count"),
    [
        ("from sqlalchemy import MetaData as M\nM(naming_convention=c)", 0),
        ("SQLModel.metadata.naming_convention = c", 0),
        ("# MetaData(naming_convention=c)\nprint(m.naming_convention)", 1),
    ],
)
def test_the_convention_may_be_in_any_file(shop, base, count):
    shop.write({"shop/domain/base.py": base})
    config = OPTIONS + 'modules = ["shop.infrastructure"]\n'
    found = findings(shop, tables("row"), config)
    assert [f.code for f in found].count("INW016") == count


def test_project_findings_cannot_be_suppressed(shop):
    text = tables("rows").rstrip() + '  # inwards: ignore[INW016] reason="legacy"\n'
    assert [found.subject for found in findings(shop, text, "")] == ["project naming convention"]


@pytest.mark.parametrize("line", ['date-suffix = "-On"', "date-suffix = true", 'table-name = "x"'])
def test_bad_options_name_their_key(shop, line):
    with pytest.raises(ConfigError, match=line.split()[0]):
        findings(shop, "", OPTIONS + line)
