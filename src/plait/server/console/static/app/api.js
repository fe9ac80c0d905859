// The console's calls to the daemon.

import { Refusal, request } from "../open/session.js";
import { t } from "./text.js";

export async function call(method, name, body, signal) {
  try {
    return await request(method, `/console/api/${name}`, body, signal);
  } catch (error) {
    if (error instanceof Refusal && error.status === 401) location.reload();
    if (error instanceof Refusal && error.status === 0) error.message = t("unreachable");
    throw error;
  }
}
