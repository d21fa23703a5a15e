export const words = JSON.parse(document.getElementById("words").textContent);

/** The server's refusal, in the page's language. `field` names the input at fault, if one is. */
export class ApiError extends Error {
  constructor(message, { field, status } = {}) {
    super(message);
    Object.assign(this, { field, status });
  }
}

/** Like fetch, but a server that is away is an ApiError, and a session that has ended asks for the token. */
export async function request(address, options) {
  const response = await fetch(address, options).catch(() => {
    throw new ApiError(words.no_server);
  });
  if (response.status === 401 && !options?.headers?.Authorization) {
    document.getElementById("sign-in-again")?.showModal();
    throw new ApiError(words.session_ended, response);
  }
  return response;
}

/** The JSON answer to a request under /api. */
export async function call(method, path, body) {
  const isFile = body instanceof Blob;
  const address = new URL(`/api${path}`, location);
  address.searchParams.set("lang", document.body.dataset.lang);
  const headers = { "Content-Type": isFile ? "application/octet-stream" : "application/json" };
  const response = await request(address, { method, headers, body: isFile ? body : JSON.stringify(body) });
  const answer = await response.json().catch(() => null);
  if (!response.ok) throw new ApiError(answer?.message ?? words.no_server, { field: answer?.field, status: response.status });
  return answer;
}
