// The parts that viewer-cli/page/ writes, and the types that several modules share.

type Series = Float64Array;
/** By the metric's name. One that is all 0 is missing. */
type Costs = Record<string, Series>;

interface Parts {
  run: Run;
  timeline: {
    processes: ProcessLane[];
    threads: ThreadLane[];
    labels: string[];
    grain: number;
    mergedBlocks: number;
  };
  /** Rows are by their id. Texts, counters and a stack's functions are numbered from 1. */
  details: {
    rows: { text: Series; stack: Series; counters: Series }[];
    texts: string[];
    counters: Record<Row["kind"], Costs>;
    stacks: { parent: Series; function: Series; site: Series; inlined: Series; sites: string[] };
  };
  /** By the function's index. */
  functions: {
    calls: Series;
    self: Costs;
    inclusive: Costs;
    edges: { caller: Series; callee: Series; calls: Series; inclusive: Costs };
  };
  /** Files are by their index, and a metric's costs in order of file and line. */
  lines: {
    files: Record<number, { path: string; notice?: string; text?: Record<number, string> }>;
    costs: Record<string, Record<"file" | "line" | "self" | "inclusive" | "calls", Series>>;
    extents: Record<"function" | "file" | "first" | "last", Series>;
  };
  summary: AnalysisDocument[];
  heap: AnalysisDocument[];
  memory: AnalysisDocument[];
  sharing: AnalysisDocument[];
  startup: { analysis: AnalysisDocument; waterfalls: Waterfall[] };
  compare: {
    analysis: AnalysisDocument;
    oldName: string;
    newName: string;
    noun: string;
    tree: PairedTree;
  };
  [flame: `flame-${string}`]: FlameTree;
}

interface Run {
  title: string;
  finding: string;
  notices: string[];
  /** Those of which the run has any. */
  metrics: { name: string; noun: string; total: number }[];
  /** The program first, and then the costliest. */
  objects: string[];
  /** How many of them have any cost. */
  usedObjects: number;
  functions: { name: string[]; brief: string[]; signature: string[]; object: Series };
}

interface Row {
  id: number;
  kind: "phase" | "step" | "state" | "region" | "mark" | "signal" | "syscall" | "call";
  depth: number;
  start: Series;
  length: Series;
  /** A function's index for a call, and else one of the timeline's labels. */
  label: Series;
  tone: Series;
  /** How many events each block stands for. */
  count: Series;
  // The rest is added by lanes.js.
  end: Series;
  lane: Lane;
  process: ProcessLane;
}

interface Lane {
  number: number;
  name: string;
  rows: Row[];
  arrows: { lane: Series; from: Series; to: Series; stack: Series };
}

interface ThreadLane extends Lane {
  process: number;
}

interface ProcessLane extends Lane {
  resolutionTime: Series;
  resolution: Series;
  sampleTime: Series;
  samples: Costs;
  heapTime: Series;
  heapBytes: Series;
  /** Added by lanes.js. */
  threads: ThreadLane[];
}

/** Node 0 is the root, and a parent comes before its children. */
interface FlameTree {
  parent: Series;
  function: Series;
  calls: Series;
  self: Series;
  inclusive: Series;
  /** Calls that cost less were left out. */
  least: number;
}

interface PairedWidths {
  self: Series;
  inclusive: Series;
  least: number;
}

type PairedSide = Record<"self" | "inclusive" | "calls", Series>;

/** As a FlameTree. `change` sums the sizes of the changes in self cost. */
interface PairedTree {
  parent: Series;
  name: Series;
  names: string[];
  old: PairedSide & PairedWidths;
  new: PairedSide & PairedWidths;
  change: PairedWidths;
}

type WaterfallCosts = Record<"instructions" | "pages" | "syscalls", number>;

interface WaterfallStep extends WaterfallCosts {
  kind: string;
  name: string;
  span: number[];
}

interface Waterfall {
  stage: string;
  process: number;
  command: string;
  from: number;
  to: number;
  rows: (WaterfallCosts & { name: string; isUnused: boolean; steps: WaterfallStep[] })[];
}

interface Cell {
  text: string;
  /** Stands for a long text. */
  brief?: string;
  share?: string;
  ratio?: number;
  list?: string[];
}

interface TableRows {
  rows: Cell[][];
  hasRemainder: boolean;
}

interface DocumentColumn {
  heading: string | null;
  role: "depth" | "stack" | "details" | "source" | "function" | "words" | "number";
}

interface DocumentTable {
  key: string | null;
  title: string | null;
  isRecord: boolean;
  columns: DocumentColumn[];
  brief: TableRows;
  opened: TableRows | null;
}

interface AnalysisDocument {
  /** Its number, if the document is about one. */
  process?: number;
  next: { command: string; purpose: string }[];
  findings: string[];
  notices: string[];
  notes: string[];
  tables: DocumentTable[];
}

// ---- Made by the script ----

type Child = Node | string | false | null | undefined;
type Content = Child | Child[];

interface Tab {
  content: Content;
  /** Takes its state from the address. */
  restore?(): void;
  keys?: Record<string, () => void>;
}

type OpenTab = (run: Run) => Promise<Tab>;

interface Track {
  title: string;
  unit: string;
  colour: string;
  value(from: number, to: number): number;
}

interface Band {
  type: "process" | "track" | "row" | "deeper";
  y: number;
  height: number;
  lane: Lane;
  title: string;
  folds?: boolean;
  row?: Row;
  track?: Track;
}

interface BlockRef {
  row: Row;
  index: number;
}

/** What painting the timeline needs. */
interface Scene {
  run: Run;
  labels: string[];
  lanes: import("./lanes.js").Lanes;
  viewport: import("./viewport.js").Viewport;
  surface: import("./surface.js").Surface;
  search: import("./search.js").Search;
  selection: BlockRef | undefined;
}

/** A tree for flame_graph.js. */
interface FlameSource {
  parent: Series;
  width: ArrayLike<number>;
  /** The part of the width that is the node's own. The rest is its children's, or was left out. */
  ownWidth: ArrayLike<number>;
  /** Whole, for searching. */
  name(node: number): string;
  label(node: number): string;
  colour(node: number): string;
  describe(node: number): string[];
}
