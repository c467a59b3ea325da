// Generated from the bridge's models by `python run.py types`.

export type Begin = {
  t_ms: number;
  type: "begin";
  tab: number;
  trial: string;
  site: string;
  url: string;
  after_decision?: boolean;
  by_person?: boolean;
};
export type Click = {
  t_ms: number;
  type: "click";
  screen: [number, number];
};
export type Hello = {
  type: "hello";
  version: number;
  browser: string;
};
export type Layout = {
  t_ms: number;
  type: "layout";
  tab: number;
  frame?: number;
  elements: Array<[number, string]>;
  layers: Array<[number, number, [number, number, number, number] | null]>;
  boxes: Array<[number, number, number, number, number, number]>;
  shapes?: Record<string, [number, number, number, number, number, number]>;
  frames?: Array<[number, number, number, number, number]>;
  texts?: Array<Text>;
  content?: Array<[number, number, number, number, number, number, number]>;
  items?: Array<[number, number]>;
  item_boxes?: Array<[number, number, number, number, number, number]>;
  item_covers?: Array<number>;
  parents?: Array<[number, number]>;
  excerpts?: Array<[number, string, [number, number, number, number]]>;
};
export type Leave = {
  t_ms: number;
  type: "leave";
  tab: number;
};
export type Ping = {
  type: "ping";
  id?: number;
};
export type Pointer = {
  type: "pointer";
  screen: [number, number] | null;
};
export type Preferences = {
  t_ms: number;
  type: "preferences";
  mode: "off" | "highlight" | "fade" | "both";
  show_gaze?: boolean;
};
export type Screen = {
  t_ms: number;
  type: "screen";
  display: [number, number, number, number];
  windows: Array<Window>;
};
export type Screenshot = {
  t_ms: number;
  type: "screenshot";
  tab: number;
  jpeg: string;
};
export type Scroll = {
  t_ms: number;
  type: "scroll";
  tab: number;
  frame?: number;
  offsets: Array<[number, number, number]>;
};
export type Tagging = {
  t_ms: number;
  type: "tagging";
  tab: number;
};
export type Text = {
  element: number;
  layer: number;
  box: [number, number, number, number];
  lines: Array<[number, number, number, number, number, boolean]>;
  wrap?: number;
};
export type View = {
  t_ms: number;
  type: "view";
  tab: number;
  visible: boolean;
  window: [number, number];
  inset: [number, number] | null;
  scale: number;
  viewport: [number, number, number, number];
  needs_full_screen?: boolean;
};
export type Window = {
  box: [number, number, number, number];
  tab: number | null;
};
export type ToBridge = Hello | Ping | Pointer | Screenshot | Preferences | Screen | Click | Begin | Tagging | Leave | View | Layout | Scroll;
export type CatchUp = {
  type: "catch_up";
};
export type Choose = {
  type: "choose";
  participant?: string | null;
  keep?: VoteRule | ScoreRule | null;
  highlight?: VoteRule | ScoreRule | null;
  live?: boolean | null;
  site?: string | null;
  live_sites?: Array<string> | null;
  correct_offset?: boolean | null;
};
export type Forget = {
  type: "forget";
  site: string | null;
};
export type LearnAgain = {
  type: "learn_again";
  site: string;
  kind: "detail" | "results";
};
export type Recalibrated = {
  type: "recalibrated";
};
export type Rename = {
  type: "rename";
  site: string;
  old: string;
  new: string;
};
export type ScoreRule = {
  cutoff: number;
};
export type SetPin = {
  type: "pin";
  site: string;
  kind: "detail" | "results";
  aoi: string;
  pin: "always" | "never" | null;
};
export type StoredTrial = {
  aois: Array<string>;
  z: Array<Array<number>>;
  score: Array<number>;
  counts?: boolean;
  dwell_ms?: Array<number> | null;
  attended?: Array<boolean> | null;
  paint?: Array<-1 | 0 | 1> | null;
  outer_shares?: Record<string, number>;
  listing?: string | null;
};
export type StudyOverride = {
  type: "direct";
  mode?: "off" | "highlight" | "fade" | "both" | null;
  style?: "plain" | "glance" | "fold" | null;
  learn?: boolean;
  is_test?: boolean;
  label?: string | null;
  evidence?: Record<string, StoredTrial> | null;
};
export type UndoLearnAgain = {
  type: "undo_learn_again";
  site: string;
  kind: "detail" | "results";
};
export type VoteRule = {
  votes: number;
  stages: number;
};
export type Command = Choose | SetPin | LearnAgain | UndoLearnAgain | Rename | Forget | StudyOverride | CatchUp | Recalibrated;
export type Adaptation = {
  type: "adaptation";
  tab: number;
  highlight: Record<string, Array<number>>;
  fade: Record<string, Array<number>>;
  fade_from_aois: number;
  ranked: Array<string>;
  learning: boolean;
  live: boolean;
  style: "plain" | "glance" | "fold" | null;
  kind: "detail" | "results" | null;
  participant: string;
};
export type Attention = {
  type: "attention";
  tab: number;
  trial: string;
  participant: string;
  kind: "detail" | "results";
  dwell_ms: number;
  items: Array<[number, number, number]>;
};
export type Capture = {
  type: "capture";
  tab: number;
};
export type Gaze = {
  type: "gaze";
  tab: number;
  client_x: number;
  client_y: number;
};
export type Outcome = {
  type: "verdict";
  tab: number;
  trial: string;
  highlight: Array<string>;
  fade: Array<string>;
};
export type Pong = {
  type: "pong";
  id: number;
};
export type ReadingMarks = {
  type: "reading";
  tab: number;
  aois: Record<string, [number, number, number | null, number | null]>;
  stretches: Array<[number, number, number, number, number, boolean]>;
};
export type Refusal = {
  type: "error";
  message: string;
};
export type Status = {
  type: "status";
  source: string;
  state: "connecting" | "streaming" | "fault";
  message: string;
  recording: boolean;
};
export type Welcome = {
  type: "welcome";
  version: number;
  wants_pointer: boolean;
  wayland: boolean;
};
export type FromBridge = Welcome | Pong | Status | Capture | Adaptation | Outcome | ReadingMarks | Attention | Gaze | Refusal;
export type AoiRow = {
  aoi: string;
  ballots: Array<boolean> | null;
  z: Array<number> | null;
  reason: string;
  certainty: "sure" | "fairly sure" | "not sure yet" | null;
  score: number | null;
  trials: number;
  pin: "always" | "never" | null;
  state: string | null;
  reading: [number, number, number | null, number | null] | null;
};
export type Choices = {
  participant: string;
  keep: VoteRule | ScoreRule;
  highlight: VoteRule | ScoreRule;
  live_sites: Array<string>;
  correct_offset: boolean;
};
export type Explanation = {
  site: string;
  kind: "detail" | "results";
  areas: number;
  trials: number;
  learning_trials: number;
  live: boolean;
  not_counted: string;
  ranked: Array<string>;
  unpainted: string;
  can_undo: boolean;
  notices: Array<string>;
  rows: Array<AoiRow>;
};
export type Quality = {
  rate_hz: number;
  lost_share: number | null;
  precision_deg: number | null;
  distance_mm: number | null;
};
export type TrackerState = {
  offset: "unknown" | "none" | "small" | "large";
  x_deg: number;
  y_deg: number;
  uncertainty_deg: number;
  scatter_deg: number | null;
  is_corrected: boolean;
  may_correct: boolean;
  too_small: Array<string>;
};
export type Overview = {
  version: number;
  status: Status;
  device: string;
  quality: Quality;
  tracker: TrackerState | null;
  browsers: number;
  choices: Choices;
  presets: Record<string, Record<string, VoteRule | ScoreRule>>;
  participants: Array<string>;
  recording: string | null;
  recordings: Array<string>;
  problems: Array<string>;
  page: Explanation | null;
};
export type Learned = {
  participant: string;
  site: string;
  trials: number;
  pins: Array<string>;
};
export type RecordingEntry = {
  name: string;
  path: string;
  bytes: number;
  started: string;
  seconds: number;
  participants: Array<string>;
  problem: string;
};
