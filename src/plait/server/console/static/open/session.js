// Requests to the daemon, and the session that they carry.

import { recall, remember } from "./storage.js";

/** `status` is 0 when the daemon could not be reached. */
export class Refusal extends Error {
  constructor(status, error = {}) {
    super(error.message ?? `HTTP ${status}`);
    this.status = status;
    this.outcomes = error.outcomes ?? [];
  }
}

export const session = () => recall("session");
export const forgetSession = () => remember("session", null);

export async function signIn(secret) {
  remember("session", await request("POST", "/console/sign-in", { secret }));
}

export async function request(method, path, body, signal) {
  const headers = body ? { "Content-Type": "application/json" } : {};
  if (session()) headers.Authorization = `Bearer ${session().credential}`;
  const options = { method, headers, signal, credentials: "omit", body: JSON.stringify(body) };
  const reply = await fetch(path, options).catch(() => null);
  const data = await reply?.json().catch(() => null);
  signal?.throwIfAborted();
  if (!reply?.ok || !data) throw new Refusal(reply?.status ?? 0, data?.error);
  return data;
}
