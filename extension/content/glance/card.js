// The glance card: the areas that matter, gathered from wherever they are on a listing.
// A page can feel out where the card is, so its shape and place depend only on the verdict, on the page itself
// and on what the person does with it.

import { listingAreas } from "../copier.js";
import { excerptOf } from "../excerpt.js";
import { intersection, isEmpty, toBox } from "../measure/rect.js";
import { areasInView, obstaclesInView } from "./obstacles.js";
import { alongSides, CARDS, findHome, isFree, TAB, USUAL_TOP_PX } from "./room.js";
import { GlanceView } from "./view.js";

/**
 * @typedef {import("./room.js").Shape} Shape
 * @typedef {import("../measure/scan.js").Measurement} Measurement
 * @typedef {{shape: Shape, x: number, y: number}} Spot Where the person put it, as shares of the room around it.
 *
 * @typedef {object} Wanted
 * @property {string[]} ranked The areas to show, in order. With none there is no card.
 * @property {boolean} inStudy Then it offers no Compare, and no spot is remembered.
 * @property {Spot} [spot]
 */

const MAX_AREAS = 8;
/** The card opens beside its tab, so that a double click doesn't land on its ×. */
const BESIDE_TAB_PX = 24;

export class Glance {
  /** @type {Wanted} */
  #wanted = { ranked: [], inStudy: false };
  /** @type {GlanceView | undefined} */
  #view;
  /** @type {import("./view.js").Area[]} */
  #areas = [];
  #shown = "";
  /** @type {"automatic" | "by hand" | "closed"} Once the person has used it, it stays as they leave it. */
  #control = "automatic";
  /** @type {import("./room.js").Home | undefined} Where it found room. It comes back there when it can. */
  #home;
  /** @type {Measurement | undefined} The one that the home was last checked against. */
  #checked;
  /** How far the page was scrolled as the card opened. Only there may it lie on an area. */
  #startY = 0;
  #tags;
  #reporter;
  #hooks;

  /**
   * @param {Map<Element, import("../tags.js").Tag>} tags
   * @param {import("../measure/reporter.js").Reporter} reporter
   * @param {{compare: () => void, remember: (spot: Spot | undefined) => void}} hooks
   * @param {AbortSignal} signal
   */
  constructor(tags, reporter, hooks, signal) {
    this.#tags = tags;
    this.#reporter = reporter;
    this.#hooks = hooks;
    addEventListener("resize", () => this.#placeAfresh(), { signal });
  }

  /** @param {Wanted} wanted */
  use(wanted) {
    if (wanted.inStudy !== this.#wanted.inStudy) this.#remove();
    this.#wanted = wanted;
    this.refresh();
  }

  nextListing() {
    this.#control = "automatic";
    this.#startY = scrollY;
    this.#home = this.#checked = undefined;
    this.refresh();
  }

  /** Reads the areas again. */
  refresh() {
    const areas = this.#control !== "closed" && this.#reporter.measurement ? this.#gather() : [];
    if (!areas.length) return this.#remove();
    const { hasTaggedFrames } = this.#reporter;
    const shown = JSON.stringify([areas, hasTaggedFrames]);
    if (this.#view && shown === this.#shown) return this.#place();
    this.#shown = shown;
    this.#view ??= this.#createView();
    const [before, { height }] = [this.#areas, this.#view.box];
    this.#areas = areas;
    this.#view.fill(areas, hasTaggedFrames);
    // A clock in an area must not make the card jump.
    if (areas.length === before.length && this.#view.box.height === height) this.#place();
    else this.#placeAfresh();
    this.#reportCover();
  }

  /** The page has scrolled, or has been measured anew. */
  follow() {
    if (this.#view) return this.#place();
    if (this.#checked) return;
    this.#checked = this.#reporter.measurement;
    this.refresh();
  }

  /** Opens it, also if it was closed, and gives it the keyboard. */
  open() {
    if (this.#control === "closed") this.nextListing();
    if (!this.#view) return;
    this.#control = "by hand";
    const { left, top } = this.#view.box;
    if (this.#view.shape === TAB)
      this.#show(CARDS[0], { left: left ? left - CARDS[0].width - 4 : BESIDE_TAB_PX, top });
    this.#view.focus();
  }

  /** @returns {import("./view.js").Area[]} */
  #gather() {
    if (!this.#wanted.ranked.length) return [];
    const areas = listingAreas(this.#tags);
    return this.#wanted.ranked
      .filter((aoi) => areas.get(aoi)?.some((each) => each.getClientRects().length || each.firstChild))
      .slice(0, MAX_AREAS)
      .map((aoi) => [aoi, excerptOf(aoi, areas.get(aoi) ?? []) ?? { text: "" }]);
  }

  #createView() {
    this.#control = "automatic";
    this.#startY = scrollY;
    return new GlanceView({
      go: (aoi) => this.#go(aoi),
      open: () => this.open(),
      compare: this.#wanted.inStudy ? undefined : this.#hooks.compare,
      shrink: () => {
        this.#control = "by hand";
        this.#shrink([]);
        this.#view?.focus();
      },
      close: () => {
        this.#control = "closed";
        this.#remove();
      },
      moved: () => {
        this.#control = "by hand";
        this.#reportCover();
        this.#remember(this.#view?.spot);
      },
      scrolled: () => this.#reportCover(),
      findRoom: () => {
        this.#remember(undefined);
        this.nextListing();
      },
    });
  }

  /** @param {Spot | undefined} spot */
  #remember(spot) {
    this.#wanted.spot = spot;
    if (!this.#wanted.inStudy) this.#hooks.remember(spot);
  }

  #placeAfresh() {
    this.#home = this.#checked = undefined;
    if (this.#view && this.#control === "by hand") this.#show(this.#view.shape, this.#view.box);
    this.#place();
  }

  /** It keeps its home while that is free, and gives way to areas that scroll beneath it. */
  #place() {
    const [view, { measurement }, { ranked }] = [this.#view, this.#reporter, this.#wanted];
    if (!view || !measurement || this.#control !== "automatic") return;
    const isAtStart = scrollY === this.#startY || scrollY === 0;
    const isDue = !this.#checked || (isAtStart && this.#checked !== measurement);
    const obstacles = isDue ? obstaclesInView(measurement, ranked) : undefined;
    if (obstacles) {
      this.#checked = measurement;
      if (!this.#home || !isFree(this.#home.place, obstacles.mustAvoid[this.#home.covers]))
        this.#home = this.#search(view, obstacles, isAtStart);
    }
    const covers = isAtStart ? this.#home?.covers : "nothing";
    const areas = areasInView(measurement);
    const taken = covers === "unimportant" ? areas.filter(({ aoi }) => aoi && ranked.includes(aoi)) : areas;
    if (this.#home && (covers === "anything" || isFree(this.#home.place, taken))) {
      if (isDue || view.shape === TAB) this.#show(this.#home.shape, this.#home.place);
    } else if (isDue || view.shape !== TAB) this.#shrink(obstacles?.mustAvoid.nothing ?? areas);
  }

  /**
   * @param {GlanceView} view
   * @param {import("./obstacles.js").Obstacles} obstacles
   * @param {boolean} isAtStart
   * @returns {import("./room.js").Home | undefined}
   */
  #search(view, obstacles, isAtStart) {
    const elements = listingAreas(this.#tags);
    const outOfView = this.#areas.filter(([aoi, { text }]) => {
      const { top, bottom, height } = shownOf(elements.get(aoi))?.getBoundingClientRect() ?? new DOMRect();
      // Half of a picture tells what it is.
      return !height || top < 0 || bottom > innerHeight + (text ? 0 : height / 2);
    });
    view.keepWhenBrief(outOfView.map(([aoi]) => aoi));
    const { spot } = this.#wanted;
    if (spot) return { shape: spot.shape, place: view.showAt(spot), covers: "anything" };
    const sizeOf = (/** @type {Shape} */ shape) => view.show(shape, { left: 0, top: 0 });
    return findHome(sizeOf, view.viewport, obstacles, isAtStart && outOfView.length > 0);
  }

  /** @param {import("../measure/rect.js").Rect[]} taken */
  #shrink(taken) {
    if (!this.#view) return;
    const { viewport } = this.#view;
    const atEdge = this.#view.show(TAB, { left: viewport.width, top: USUAL_TOP_PX });
    this.#show(TAB, alongSides(atEdge, viewport, 0).find((place) => isFree(place, taken)) ?? atEdge);
  }

  /**
   * @param {Shape} shape
   * @param {{left: number, top: number}} corner
   */
  #show(shape, corner) {
    this.#view?.show(shape, corner);
    this.#reportCover();
  }

  #reportCover() {
    if (!this.#view) return this.#reporter.cover(undefined);
    const [elements, { box, parts }] = [listingAreas(this.#tags), this.#view];
    /** @type {import("../measure/scan.js").Cover["excerpts"]} */
    const excerpts = [];
    for (const [aoi, whole] of parts) {
      const [element, rect] = [shownOf(elements.get(aoi)), intersection(whole, box)];
      const tag = element && this.#tags.get(element);
      if (tag && !isEmpty(rect)) excerpts.push([tag.id, aoi, toBox(rect)]);
    }
    this.#reporter.cover({ box: toBox(box), excerpts });
  }

  /** @param {string} aoi */
  #go(aoi) {
    const element = shownOf(listingAreas(this.#tags).get(aoi));
    if (!element) return;
    this.#control = "by hand";
    const isTall = element.getBoundingClientRect().height > innerHeight;
    element.scrollIntoView({ block: isTall ? "start" : "center", behavior: "instant" });
    const box = element.getBoundingClientRect();
    this.#view?.pointAt(box);
    if (!this.#view || isFree(this.#view.box, [box])) return;
    this.#shrink([box]);
    this.#view.focus();
  }

  #remove() {
    this.#view?.remove();
    this.#view = undefined;
    this.#areas = [];
    this.#reportCover();
  }
}

/** @param {Element[]} elements Of one area. */
const shownOf = (elements = []) => elements.find((each) => each.checkVisibility()) ?? elements.at(0);
