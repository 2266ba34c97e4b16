// Every call to the server goes through here.

export class RequestError extends Error {
  /** A status of 0 means that no answer came. */
  constructor(message, status, data = {}) {
    super(message);
    Object.assign(this, { status, data });
  }
}

/** Calls the project's API: `path` is relative to /api/projects/SLUG/. */
export const api = async (path, options) => (await send(path, options)).data;

/** As `api`, with the answer's headers too. */
export async function send(path, { method, body, query, signal, headers: more } = {}) {
  const url = new URL(path, new URL(document.body.dataset.api, location.origin));
  for (const [name, value] of Object.entries(query ?? {})) {
    if (value !== "" && value != null) url.searchParams.set(name, value);
  }
  const headers = { "X-CSRFToken": document.body.dataset.csrf, ...more };
  if (body !== undefined && !(body instanceof FormData)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  let response, data;
  try {
    response = await fetch(url, { method: method ?? (body ? "POST" : "GET"), headers, body, signal });
    data = response.headers.get("Content-Type")?.includes("json") ? await response.json() : {};
  } catch {
    throw new RequestError("The server cannot be reached.", 0);
  }
  if (response.ok) return { data, headers: response.headers };
  throw new RequestError(data.detail ?? `The server failed (${response.status}).`, response.status, data);
}

/** An `api` for which only the newest call counts: an older one is dropped, and never settles. */
export function newestOnly() {
  let newest;
  return (path, options) => {
    newest?.abort();
    const { signal } = (newest = new AbortController());
    return new Promise((resolve, reject) => {
      api(path, { ...options, signal }).then(
        (data) => signal.aborted || resolve(data),
        (error) => signal.aborted || reject(error),
      );
    });
  };
}
