import { renderSVG } from "uqr";

export function Qr({ url }: { url: string }) {
  const source = `data:image/svg+xml,${encodeURIComponent(renderSVG(url, { border: 3 }))}`;
  return (
    <img
      src={source}
      alt={`QR code for ${url}`}
      width={180}
      height={180}
      style={{ borderRadius: 8 }}
    />
  );
}
