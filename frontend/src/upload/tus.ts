/** One file's resumable upload. */
import { DetailedError, type Upload, type UploadOptions } from "tus-js-client";

import { csrfHeaders, describe } from "../api/client";

const nameOf = (file: File & { path?: string }) => (file.path ?? file.name).replace(/^\.?\//, "");

export function tusOptions(file: File, team: number): UploadOptions {
  return {
    endpoint: `/api/uploads/?team=${team}`,
    headers: csrfHeaders(),
    metadata: { filename: nameOf(file) },
    chunkSize: 8 << 20,
    uploadDataDuringCreation: file.size <= 8 << 20,
    retryDelays: [0, 1000, 3000, 5000, 10_000, 20_000],
    // By content too: two patients' "IM0001" can agree in name, size and time.
    fingerprint: async () => {
      const middle = file.slice(file.size / 2, file.size / 2 + 65536);
      const facts = [team, nameOf(file), file.size, file.lastModified].join("/");
      const bytes = await new Blob([facts, file.slice(0, 65536), middle]).arrayBuffer();
      const digest = isSecureContext ? await crypto.subtle.digest("SHA-256", bytes) : null;
      return digest ? btoa(String.fromCharCode(...new Uint8Array(digest))) : `${Math.random()}`;
    },
    urlStorage: addresses,
  };
}

/** Remembers only where each upload lives; tus's own store would also keep the file's name. */
const addresses: NonNullable<UploadOptions["urlStorage"]> = {
  findAllUploads: async () => [],
  async findUploadsByFingerprint(fingerprint) {
    const urlStorageKey = `upload ${fingerprint}`;
    const uploadUrl = sessionStorage.getItem(urlStorageKey);
    const unknown = { size: null, metadata: {}, creationTime: "", parallelUploadUrls: null };
    return uploadUrl ? [{ ...unknown, uploadUrl, urlStorageKey }] : [];
  },
  removeUpload: async (key) => sessionStorage.removeItem(key),
  async addUpload(fingerprint, { uploadUrl }) {
    sessionStorage.setItem(`upload ${fingerprint}`, uploadUrl ?? "");
    return `upload ${fingerprint}`;
  },
};

export function forgetAddresses(uploads: Upload[]) {
  const urls = new Set(uploads.map((upload) => upload.url));
  for (const [key, url] of Object.entries(sessionStorage)) {
    if (urls.has(url)) sessionStorage.removeItem(key);
  }
}

export function explain(error: Error): string {
  if (!(error instanceof DetailedError)) return error.message;
  const response = error.originalResponse;
  if (!response) return "The connection was lost. What has been sent is kept.";
  const isJson = response.getHeader("Content-Type")?.includes("json");
  return describe(isJson && JSON.parse(response.getBody()), response.getStatus());
}
