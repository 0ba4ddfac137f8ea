"""The start of a plugin, as go-plugin wants it, and errors as the protocol has them."""

import os
import shutil
import signal
import sys
import traceback
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NoReturn

import grpc
from google.protobuf import any_pb2, message

from attune import attune_pb2 as wire
from attune._trial import Failure, SettingError

PROTOCOL = 1

Methods = Mapping[str, "grpc.RpcMethodHandler[Any, Any]"]


def _follow_host() -> NoReturn:
    """End this process, and all that it started, once the host is gone."""
    os.read(int(os.environ["ATTUNE_LIFELINE"]), 1)
    shutil.rmtree(os.environ["ATTUNE_SCRATCH"], ignore_errors=True)
    os.killpg(0, signal.SIGKILL)  # The whole group, which a wrapper script may lead.
    os._exit(1)


def start_server(service: str, methods: Methods, socket: str) -> "grpc.Server":
    # Threads start only as searches need them.
    server = grpc.server(
        ThreadPoolExecutor(max_workers=2048),
        [grpc.method_handlers_generic_handler(f"attune.v1.{service}", dict(methods))],
        options=[("grpc.max_receive_message_length", 256 << 20)],
    )
    server.add_insecure_port(f"unix:{socket}")
    server.start()
    return server


def handshake(socket: str) -> str:
    return f"1|{PROTOCOL}|unix|{socket}|grpc"


def serve(service: str, methods: Methods) -> NoReturn:
    if os.environ.get("ATTUNE_PLUGIN") != "attune":
        sys.exit("This is a plugin of attune, which starts it. Try: attune check " + sys.argv[0])
    socket = os.path.join(os.environ["PLUGIN_UNIX_SOCKET_DIR"], f"plugin{os.getpid()}")
    _server = start_server(service, methods, socket)  # It stops once nothing refers to it.
    print(handshake(socket), flush=True)
    # From now on, whatever is printed goes to the log.
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    _follow_host()


def abort(context: grpc.ServicerContext, error: BaseException) -> NoReturn:
    """End a call with the status that the protocol gives an error."""
    detail: message.Message
    if isinstance(error, Failure):
        code = grpc.StatusCode.ABORTED
        output = error.output[-2000:]
        detail = wire.Failure(
            cause=error.cause, message=error.message, command=error.command, output=output, limit=error.limit
        )
    elif isinstance(error, SettingError):
        code, detail = grpc.StatusCode.INVALID_ARGUMENT, wire.SettingError(key=error.key, message=error.message)
    else:
        traceback.print_exception(error)
        context.abort(grpc.StatusCode.UNKNOWN, f"{type(error).__name__}: {error}"[:1000])
        raise error
    packed = any_pb2.Any()
    packed.Pack(detail)
    status = wire.RpcStatus(code=code.value[0], details=[packed.SerializeToString()])
    context.set_trailing_metadata((("grpc-status-details-bin", status.SerializeToString()),))
    context.abort(code, "")
    raise error


def unary(request: type[message.Message], call: Callable[[Any], message.Message]) -> "grpc.RpcMethodHandler[Any, Any]":
    def handle(received: message.Message, context: grpc.ServicerContext) -> message.Message:
        try:
            return call(received)
        except (Exception, SystemExit) as error:
            abort(context, error)

    return grpc.unary_unary_rpc_method_handler(handle, request.FromString, lambda sent: sent.SerializeToString())
