"""Calls one of HIP's libraries as its own headers would, and prints what differs between them."""
import ctypes
import json
import struct
import sys

version = int(sys.argv[1])
hip = ctypes.CDLL(f"libamdhip64.so.{version}")
hip.hipGetErrorName.restype = ctypes.c_char_p
size = ctypes.c_size_t


def filled(call, *words):
    """The result of a call that fills in its first argument, and the bytes that it wrote."""
    buffer = ctypes.create_string_buffer(b"\xEE" * 2000, 2000)
    return call(buffer, *words), buffer.raw.rstrip(b"\xEE")


def pointer_from(call, *words):
    return ctypes.c_void_p(struct.unpack_from("Q", filled(call, *words)[1] + b"\xEE" * 8)[0])


def memory_type(pointer):
    error, attributes = filled(hip.hipPointerGetAttributes, pointer)
    return hip.hipGetErrorName(error).decode() if error else attributes[0]


seen = {"version": struct.unpack("i", filled(hip.hipRuntimeGetVersion)[1])[0] // 10**7}
old, new = filled(hip.hipGetDeviceProperties, 0)[1], filled(hip.hipGetDevicePropertiesR0600, 0)[1]
seen["properties"] = [len(old), old[396:402].decode(), len(new), new[1160:1166].decode()]

device = pointer_from(hip.hipMalloc, size(16))
pointers = device, pointer_from(hip.hipHostMalloc, size(16), 0), pointer_from(hip.hipMallocManaged, size(16), 1)
seen["memory types"] = [memory_type(pointer) for pointer in (*pointers, ctypes.create_string_buffer(4), None)]

hip.hipGetLastError()
hip.hipSetDevice(1)
hip.hipSetDevice(0)
seen["last error"] = hip.hipGetErrorName(hip.hipGetLastError()).decode()

graph = pointer_from(hip.hipGraphCreate, 0)
fill = struct.pack("QQIIQQ", device.value, 0, 7, 2, 3, 1) if version >= 7 else \
    struct.pack("QIQQIQ", device.value, 2, 1, 0, 7, 3)
pointer_from(hip.hipGraphAddMemsetNode, graph, None, size(0), fill)
hip.hipGraphLaunch(pointer_from(hip.hipGraphInstantiateWithFlags, graph, size(0)), None)
seen["filled"] = struct.unpack("4H", filled(hip.hipMemcpyDtoH, device, size(8))[1])

seen["refused"] = hip.hipGetErrorName(hip.hipIpcGetMemHandle(None, device)).decode()
print(json.dumps(seen))
