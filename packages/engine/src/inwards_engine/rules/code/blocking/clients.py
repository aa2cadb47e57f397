"""The synchronous clients that are known to block, and those that the config adds."""

from __future__ import annotations

import re
from collections.abc import Iterable

from inwards_engine.config.code_options import AsyncBlockingOptions
from inwards_engine.config.patterns import lineage
from inwards_engine.config.wildcards import NamePatterns
from inwards_engine.graph.model import Model
from inwards_engine.graph.program import Symbol


class Client:
    """`makers` are its types and factories. Either `only` some methods block, or all `but` some."""

    __slots__ = ("_but", "_only", "label", "makers", "replacement")

    def __init__(
        self, label: str, replacement: str, makers: Iterable[str], only: str = "*", but: str = ""
    ) -> None:
        self.label = label
        self.replacement = replacement
        self.makers = list(makers)
        self._only = NamePatterns(only.split())
        self._but = NamePatterns(but.split())

    @property
    def is_configured(self) -> bool:
        return self is _CONFIGURED

    def blocks(self, method: str) -> bool:
        # boto3 capitalises the methods that only build a handle on a resource.
        is_handle = self is _AWS and method[:1].isupper()
        return method in self._only and method not in self._but and not is_handle


def _each(packages: str, names: str) -> list[str]:
    return [f"{package}.{name}" for package in packages.split() for name in names.split()]


_SESSION = Client(
    "a synchronous SQLAlchemy session",
    "AsyncSession",
    _each("sqlalchemy.orm sqlalchemy.orm.session sqlmodel sqlmodel.orm.session", "Session")
    + _each("sqlalchemy.orm sqlalchemy.orm.scoping", "scoped_session"),
    only="execute scalar scalars get get_one flush commit rollback delete merge refresh "
    "connection close invalidate reset query exec bulk_*",
)
# What these make does not block, but gives clients.
_FACTORIES = _each("sqlalchemy.orm sqlalchemy.orm.session", "sessionmaker")
_FACTORIES += _each("boto3 boto3.session", "Session")
_ENGINE = Client(
    "a synchronous SQLAlchemy engine or connection",
    "create_async_engine",
    _each("sqlalchemy sqlalchemy.engine sqlalchemy.engine.base", "Engine Connection")
    + _each("sqlalchemy sqlalchemy.engine sqlalchemy.engine.create sqlmodel", "create_engine"),
    but="execution_options get_execution_options",
)
_REDIS_TYPES = _each("redis redis.client", "Redis StrictRedis")
_REDIS_TYPES += _each("redis redis.cluster", "RedisCluster")
_REDIS = Client(
    "a synchronous Redis client",
    "redis.asyncio",
    _REDIS_TYPES + _each(" ".join(["redis", "redis.utils", *_REDIS_TYPES]), "from_url"),
    but="pipeline pubsub lock",
)
_AWS = Client(
    "a boto3 client",
    "aioboto3 or aiobotocore",
    _each("boto3 boto3.Session boto3.session.Session", "client resource"),
    but="generate_presigned_url generate_presigned_post get_paginator get_waiter can_paginate",
)
_CONNECTS = _each(
    "sqlite3 psycopg2 psycopg psycopg.Connection pymysql MySQLdb mysql.connector", "connect"
)
_DRIVER = Client(
    "a synchronous database driver",
    "an async driver, such as asyncpg or aiosqlite",
    _CONNECTS
    + _each("sqlite3 psycopg psycopg.connection", "Connection")
    + _each("pymysql pymysql.connections MySQLdb MySQLdb.connections", "Connection")
    + _each("mysql.connector mysql.connector.connection", "MySQLConnection")
    + ["psycopg2.extensions.connection"],
)
_CONFIGURED = Client("code that this project lists as blocking", "an async client", ())
_BY_MAKER = {
    maker: client
    for client in (_SESSION, _ENGINE, _REDIS, _AWS, _DRIVER)
    for maker in client.makers
}


class Clients:
    """Get it with `model.shared(Clients)`."""

    def __init__(self, model: Model) -> None:
        options = model.config.options(AsyncBlockingOptions)
        self._types = NamePatterns(options.extend_blocking_types)
        self._calls = NamePatterns(options.extend_blocking_calls)
        self.has_patterns = bool(self._types or self._calls)
        patterns = [*_BY_MAKER, *_FACTORIES, *self._types.texts, *self._calls.texts]
        self._starts = tuple({re.split(r"[*?]", pattern)[0] for pattern in patterns})
        self._holders = {holder for start in self._starts for holder in lineage(start)}

    def may_lead_to(self, name: str) -> bool:
        """May a full name, with any attributes after it, be of a blocking type or function?"""
        return name in self._holders or name.startswith(self._starts)

    def made_by(self, symbol: Symbol) -> Client | None:
        """Return the client that a type or factory gives."""
        return _BY_MAKER.get(symbol.name) or (
            _CONFIGURED if self._types.has_any(symbol.names) else None
        )

    def called_by(self, symbol: Symbol) -> Client | None:
        """Return the client of a function that blocks by itself."""
        if symbol.name in _CONNECTS:
            return _DRIVER
        return _CONFIGURED if self._calls.has_any(symbol.names) else None
