// What page.go writes into the page. Most of it is the JSON of docs/schemas/graph.json.

export type State =
  | "done"
  | "ready"
  | "blocked"
  | "accepted"
  | "not-inspected"
  | "plain"
  | "left"
  | "out-of-scope"
  | "not-a-unit";

export type Status = "convertible" | "unused" | "converted" | "kept";

export interface UnitData {
  dir: string;
  environment?: string;
  module?: string;
  state: State;
  not_inspected?: string;
  region?: string;
  region_mismatch?: boolean;
}

export interface EdgeData {
  from: string;
  to: string;
  declared: boolean;
  lookups: number;
  cycle?: boolean;
  plain?: boolean;
  cross_region?: boolean;
}

export interface Lookup {
  /** It is "" for a block that no unit reaches. */
  unit: string;
  address: string;
  file: string;
  line: number;
  module: string;
  block: string;
  status: Status;
  producer?: string;
  location?: string;
  reason?: string;
  detail?: string;
  config?: string;
  accepted?: boolean;
  exact?: boolean;
  undeclared?: boolean;
  root?: string;
  data_source?: string;
}

export interface LeftRoot {
  root: string;
  reason: string;
  detail: string;
  config?: string;
}

export interface Data {
  units: UnitData[];
  modules: { dir: string; calls: string[] }[];
  edges: EdgeData[];
  cycles: string[][];
  lookups: Lookup[];
  regions: { environment: string; name: string; units: number }[];
  adoption?: { left: LeftRoot[]; lookups: Lookup[] };
  scope: string;
  other_flags?: string[];
  commands: { scope: string[]; environments: Record<string, string[]>; units: Record<string, string[]> };
}
