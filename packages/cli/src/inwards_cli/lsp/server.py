"""Pass the editor's events to a `Session`, and publish what changes."""

import gc
import io
import os
import sys
import threading
from collections.abc import Iterable
from pathlib import Path

from lsprotocol import types
from pygls import io_, uris
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from inwards_cli import __version__
from inwards_cli.lsp.actions import actions_for
from inwards_cli.lsp.diagnostics import diagnostic_of
from inwards_cli.lsp.protocol import Input, Protocol
from inwards_cli.lsp.session import Session

_EVERYTHING = types.FileOperationRegistrationOptions(
    [types.FileOperationFilter(types.FileOperationPattern("**/*"), scheme="file")]
)


def _paths(addresses: Iterable[str | None]) -> list[str]:
    """Return the paths of the URIs that name files."""
    paths = (uris.to_fs_path(address) for address in addresses if address)
    return [os.path.abspath(path) for path in paths if path and "\0" not in path]


class Server(LanguageServer):
    def __init__(self) -> None:
        super().__init__("inwards", __version__, protocol_cls=Protocol)
        self.session = Session()
        # By path: each open document's URI as the editor spells it, and what the editor shows.
        self.addresses: dict[str, str] = {}
        self._shown: dict[str, list[types.Diagnostic]] = {}
        # Documents that get an answer even if it is the same as before.
        self.awaited: set[str] = set()

    def publish(self) -> None:
        news = self.session.settle()
        for path in [*sorted(self.awaited), *sorted(news - self.awaited)]:
            diagnostics = [diagnostic_of(problem) for problem in self.session.problems_in(path)]
            if path in self.awaited or diagnostics != self._shown.get(path, []):
                self._send(path, diagnostics)
        self.awaited.clear()

    def _send(self, path: str, diagnostics: list[types.Diagnostic]) -> None:
        address = self.addresses.get(path)
        version = self.workspace.get_text_document(address).version if address else None
        self._shown[path] = diagnostics
        if not diagnostics:
            del self._shown[path]
        # As bytes, since a file's name need not be UTF-8.
        address = address or Path(path).as_uri()
        self.text_document_publish_diagnostics(
            types.PublishDiagnosticsParams(address, diagnostics, version)
        )


def build() -> Server:
    server = Server()
    session = server.session

    @server.feature(types.INITIALIZED)
    def initialized(_: types.InitializedParams) -> None:
        folders = [folder.uri for folder in server.workspace.folders.values()]
        session.folders_changed(_paths(folders or [server.workspace.root_uri]), [])
        abilities = server.client_capabilities.workspace
        watching = abilities and abilities.did_change_watched_files
        if watching and watching.dynamic_registration:
            # Everything, since a folder that is moved or deleted may come as one event.
            watched = types.DidChangeWatchedFilesRegistrationOptions(
                [types.FileSystemWatcher("**/*")]
            )
            watch = types.Registration("files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, watched)
            server.client_register_capability(types.RegistrationParams([watch]))

    @server.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
    def folders_changed(params: types.DidChangeWorkspaceFoldersParams) -> None:
        changes = (params.event.added, params.event.removed)
        session.folders_changed(*(_paths(folder.uri for folder in some) for some in changes))

    @server.feature(types.TEXT_DOCUMENT_DID_OPEN)
    def opened(params: types.DidOpenTextDocumentParams) -> None:
        for path in _paths([params.text_document.uri]):
            session.opened(path, params.text_document.text)
            server.addresses[path] = params.text_document.uri
            server.awaited.add(path)

    @server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    def typed(params: types.DidChangeTextDocumentParams) -> None:
        for path in _paths([params.text_document.uri]):
            session.typed(path, server.workspace.get_text_document(params.text_document.uri).source)
            server.awaited.add(path)

    @server.feature(types.TEXT_DOCUMENT_DID_SAVE)
    def saved(params: types.DidSaveTextDocumentParams) -> None:
        for path in _paths([params.text_document.uri]):
            session.changed_on_disk(path)
            server.awaited.add(path)

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def closed(params: types.DidCloseTextDocumentParams) -> None:
        for path in _paths([params.text_document.uri]):
            session.closed(path)
            server.addresses.pop(path, None)

    def changed_on_disk(addresses: Iterable[str]) -> None:
        for path in filter(session.may_read, _paths(addresses)):
            session.changed_on_disk(path)

    @server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    def watched(params: types.DidChangeWatchedFilesParams) -> None:
        changed_on_disk(change.uri for change in params.changes)

    @server.feature(types.WORKSPACE_DID_CREATE_FILES, _EVERYTHING)
    def created(params: types.CreateFilesParams) -> None:
        changed_on_disk(file.uri for file in params.files)

    @server.feature(types.WORKSPACE_DID_DELETE_FILES, _EVERYTHING)
    def deleted(params: types.DeleteFilesParams) -> None:
        changed_on_disk(file.uri for file in params.files)

    @server.feature(types.WORKSPACE_DID_RENAME_FILES, _EVERYTHING)
    def renamed(params: types.RenameFilesParams) -> None:
        changed_on_disk(uri for file in params.files for uri in (file.old_uri, file.new_uri))

    @server.feature(types.WORKSPACE_WILL_RENAME_FILES, _EVERYTHING)
    def will_rename(params: types.RenameFilesParams) -> types.WorkspaceEdit | None:
        # Slow to import, and most sessions rename nothing.
        from inwards_cli.lsp.renames import edit_for

        pairs = (_paths([file.old_uri, file.new_uri]) for file in params.files)
        renames = {pair[0]: pair[1] for pair in pairs if len(pair) == 2}
        abilities = server.client_capabilities.workspace
        editing = abilities.workspace_edit if abilities else None
        edit, warnings = edit_for(renames, session.contents, server.addresses, editing)
        for warning in warnings:
            message = types.ShowMessageParams(types.MessageType.Warning, f"Inwards: {warning}")
            server.window_show_message(message)
        return edit

    kinds = types.CodeActionOptions(code_action_kinds=[types.CodeActionKind.QuickFix])

    @server.feature(types.TEXT_DOCUMENT_CODE_ACTION, kinds)
    def code_actions(params: types.CodeActionParams) -> list[types.CodeAction]:
        server.publish()
        paths = session.buffers.keys() & _paths([params.text_document.uri])
        return [action for path in paths for action in actions_for(session, path, params)]

    @server.feature(types.SHUTDOWN)
    def shut_down(*_: object) -> None:
        server.publish()

    return server


def serve() -> int:
    """Serve until the editor says `exit`, or closes stdin."""
    server = build()
    server.protocol.set_writer(io_.StdoutWriter(sys.stdout.buffer))
    # Otherwise each full collection during a check would go through all of lsprotocol.
    gc.freeze()

    def publish() -> None:
        try:
            server.publish()
        except BrokenPipeError:
            raise
        except Exception as error:  # an editor session outlives a fault in one check
            server.report_server_error(error, JsonRpcException)

    reader = io.BufferedReader(Input(publish), 2**20)
    try:
        io_.run(threading.Event(), reader, server.protocol, None, server.report_server_error)
    except SystemExit as stop:
        # pygls has closed stdout, which must not be flushed again.
        sys.stdout = sys.stderr
        return int(stop.code or 0)
    return 0
