import { importOptional } from "../../base/optional.ts";
import type { Observer } from "./events.ts";

const PACKAGES = [
  "@opentelemetry/sdk-trace-base",
  "@opentelemetry/resources",
  "@opentelemetry/exporter-trace-otlp-http",
] as const;

/** Sends spans over OTLP, if the standard variables name a collector. */
export const exportTraces = async (): Promise<{ observer: Observer; close: () => Promise<void> } | undefined> => {
  const { env } = process;
  const named = env.OTEL_EXPORTER_OTLP_ENDPOINT || env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT;
  if (!named || env.OTEL_SDK_DISABLED?.toLowerCase() === "true" || env.OTEL_TRACES_EXPORTER === "none")
    return undefined;
  const [sdk, resources, otlp, { traces }] = await Promise.all([
    importOptional<typeof import("@opentelemetry/sdk-trace-base")>(PACKAGES[0], "", PACKAGES),
    importOptional<typeof import("@opentelemetry/resources")>(PACKAGES[1], "", PACKAGES),
    importOptional<typeof import("@opentelemetry/exporter-trace-otlp-http")>(PACKAGES[2], "", PACKAGES),
    import("./traces.ts"),
  ]);
  const provider = new sdk.BasicTracerProvider({
    // No detectors: the process's command line can hold a credential.
    resource: resources.resourceFromAttributes({ "service.name": env.OTEL_SERVICE_NAME || "sluicegate" }),
    spanProcessors: [new sdk.BatchSpanProcessor(new otlp.OTLPTraceExporter())],
  });
  return {
    observer: traces(provider.getTracer("sluicegate")),
    close: (): Promise<void> => provider.shutdown().catch(() => undefined),
  };
};
