"""Changes to pygls's ways: keep to UTF-16, count lines as editors do, use no thread."""

import io
import os
import re
import select
import sys
from collections.abc import Callable, Generator, Sequence
from typing import Any
from urllib.parse import unquote

from lsprotocol import types
from pygls.protocol import LanguageServerProtocol, lsp_method
from pygls.workspace import TextDocument


class Document(TextDocument):
    @property
    def lines(self) -> Sequence[str]:
        """pygls also ends a line at a form feed or U+2028, and then misplaces edits."""
        return re.findall(r"[^\r\n]*+(?:\r\n|\r|\n)|[^\r\n]++", self.source)


class Protocol(LanguageServerProtocol):
    @lsp_method(types.INITIALIZE)
    def lsp_initialize(
        self, params: types.InitializeParams
    ) -> Generator[Any, Any, types.InitializeResult]:
        # Every client supports UTF-16, which is what the engine counts in.
        if params.capabilities.general:
            params.capabilities.general.position_encodings = None
        return (yield from super().lsp_initialize(params))

    @lsp_method(types.TEXT_DOCUMENT_DID_OPEN)
    def lsp_text_document__did_open(
        self, params: types.DidOpenTextDocumentParams
    ) -> Generator[Any, Any, None]:
        opened, documents = params.text_document, self.workspace.text_documents
        yield from super().lsp_text_document__did_open(params)
        documents[unquote(opened.uri)] = Document(opened.uri, opened.text, opened.version)


class Input(io.RawIOBase):
    """Stdin, which calls `on_idle` before it waits. The engine forks only without threads."""

    def __init__(self, on_idle: Callable[[], None]) -> None:
        self._on_idle = on_idle
        self._file = io.FileIO(sys.stdin.fileno(), closefd=False)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        # Windows cannot ask a pipe whether it holds more.
        if os.name == "nt" or not select.select([self._file], [], [], 0)[0]:
            self._on_idle()
        return self._file.readinto(buffer) or 0
