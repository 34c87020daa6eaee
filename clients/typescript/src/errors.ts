import { BinaryReader } from "@bufbuild/protobuf/wire";
import { ConnectError } from "@connectrpc/connect";
import type { Status } from "./gen/google/rpc/status_pb.js";

/** The reason of a server's error, such as "BAD_FILE". Other errors have none. */
export function reasonOf(error: unknown): string | undefined {
  for (const detail of ConnectError.from(error).details) {
    if ("type" in detail && detail.type === "google.rpc.ErrorInfo") {
      const fields = new BinaryReader(detail.value);
      while (fields.pos < fields.len) {
        const [field, type] = fields.tag();
        if (field === 1) return fields.string();
        fields.skip(type);
      }
    }
  }
  return undefined;
}

/** A job's error, as a call would have thrown it. */
export function errorOf(status: Status): ConnectError {
  const error = new ConnectError(status.message, status.code);
  error.details = status.details.map(({ typeUrl, value }) => ({ type: typeUrl.slice(typeUrl.lastIndexOf("/") + 1), value }));
  return error;
}
