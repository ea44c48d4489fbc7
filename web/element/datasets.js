// Which dataset is on show, and how that keeps up with the server.
//
// The entries of a catalogue that share a title are the runs of one series. A change of run keeps the
// driver, its scene and its picture. For another series the element starts afresh.

/** @import { Link } from "./address.js" */
/** @import { Driver } from "./driver.js" */
/** @import { Announcer } from "./events.js" */
/** @import { Surroundings } from "./screen.js" */
/** @import { CatalogueEntry, Problem, Scene, Source, Status } from "../types.js" */
import { Backoff } from "../backoff.js";
import { localName } from "../dropped.js";
import { codedError, withCode } from "../glue.js";
import { fetchOnce, timed } from "../network/fetch.js";
import { tableFor } from "../strings.js";
import { datasetsOf } from "../ui/describe.js";
import { utc } from "../ui/format.js";
import { fetchCatalogue, folderOf, keyOf } from "./catalogue.js";
import { absolute } from "./requests.js";

const POLL_SECONDS = 60;
/** For a radar that is kept current, and for such a run until it is whole. */
const ARRIVING_POLL_SECONDS = 10;
const LEAST_POLL_SECONDS = 5;
/** A tick that comes a little early must not put a look off until the next. */
const TICK_SLACK_MS = 100;
/** Files that go missing together share one look at the server. */
const MISS_PAUSE_MS = 1000;

export class Datasets {
  /** @type {CatalogueEntry[]} */
  entries = [];
  url = "";
  /** Is asked to show a link once more, now that the catalogue has changed. @type {(link: Link) => void} */
  onLinkDue = () => {};
  /** For what else is to be fetched again with the data. @type {() => Promise<void>} */
  onCheck = async () => {};
  #element;
  #optionsFor;
  #events;
  #text = tableFor();
  /** @type {Driver | undefined} */
  #driver;
  /** The series on show, which outlasts the entry of a retired run. @type {string | undefined} */
  #title;
  /** Whether somebody has chosen what is on show, so that a new run must not take its place. */
  #isPinned = false;
  /** The time that the host or a link has named, until the user leaves it. @type {string | undefined} */
  #pinnedTime;
  /** The run that a link promised, until the picture can be held against it. @type {string | null} */
  #linkRun = null;
  #hasExpired = false;
  /** One whose run was not listed, and may only be newer than the last poll. @type {Link | undefined} */
  #missedLink;
  /** Ends with the element's stay. */
  #signal = new AbortController().signal;
  /** @type {Problem | undefined} */
  #catalogueProblem;
  /** @type {Promise<void> | undefined} */
  #checking;
  #checkedAt = 0;
  /** When the server last told what is newest. */
  #answeredAt = new Date();
  /** Whether it has failed to since. */
  #isCutOff = false;
  #backoff = new Backoff(() => this.check());
  /** @type {Promise<void> | undefined} */
  #afterMiss;
  /** The dataset that the host knows to be on show. */
  #announced = "";

  /** @param {Element} element @param {(url: string, dataset?: string) => Promise<RequestInit>} optionsFor @param {Announcer} events */
  constructor(element, optionsFor, events) {
    this.#element = element;
    this.#optionsFor = optionsFor;
    this.#events = events;
  }

  get current() {
    return this.entries.find(({ url }) => url === this.url);
  }

  /** Whether the newest radar scan is on show, and the next is to take its place. */
  get followsScans() {
    if (!this.#driver?.isOpen || localName(this.url)) return false;
    const [{ time }, newest] = [this.#driver.scene, this.#driver.status.newest_scan];
    const isOld = this.current && this.current !== this.#newestOf(this.#title);
    return !!newest && !isOld && (!time || (time === newest && time !== this.#pinnedTime));
  }

  /** For a host that has named other data. */
  forget() {
    [this.entries, this.url, this.#title, this.#pinnedTime] = [[], "", undefined, undefined];
    this.#isPinned = this.#hasExpired = false;
  }

  /** Decides what to start with. @param {import("../strings.js").Strings} text @param {AbortSignal} signal */
  async open(text, signal) {
    [this.#text, this.#signal] = [text, signal];
    const src = this.#element.getAttribute("src");
    if (src && !URL.canParse(src, document.baseURI)) throw codedError("not_a_dataset", text.notAUrl(src));
    const entries = await this.#fetchEntries().catch(withCode);
    if (signal.aborted) return;
    if (!Array.isArray(entries) && !src && !this.url) throw entries;
    if (Array.isArray(entries)) this.entries = entries;
    this.#catalogueProblem = Array.isArray(entries) ? undefined : entries;
    if (src && !this.url) [this.url, this.#isPinned] = [folderOf(src, document.baseURI), true];
    const series = this.#element.getAttribute("series");
    this.url ||= (series ? this.#newestOf(series) : this.entries[0])?.url ?? "";
    const titles = [...new Set(this.entries.map(({ title }) => title))].join(", ");
    if (!this.url && series && titles) throw codedError("not_a_dataset", text.noSeries(series, titles));
    if (!this.url) throw codedError("not_a_dataset", text.noSource);
    this.#title = this.current?.title ?? this.#title;
  }

  /** @param {Driver} driver @param {Surroundings} surroundings */
  attach(driver, surroundings) {
    this.#driver = driver;
    this.#announced ||= this.url;
    if (this.#announced !== this.url) this.#announce();
    [this.#checkedAt, this.#answeredAt, this.#isCutOff] = [performance.now(), new Date(), false];
    if (this.#catalogueProblem?.code === "fetch_failed") this.#backoff.schedule();
    const poll = () => {
      const isArriving = this.#keptCurrent().some(({ isWhole }) => !isWhole);
      const usual = isArriving ? ARRIVING_POLL_SECONDS : POLL_SECONDS;
      const asked = Number(this.#element.getAttribute("poll-seconds") ?? usual);
      const pause = 1000 * Math.max(LEAST_POLL_SECONDS, asked) - TICK_SLACK_MS;
      if (asked > 0 && surroundings.isVisible && performance.now() >= this.#checkedAt + pause) this.check();
    };
    const timer = setInterval(poll, 1000 * LEAST_POLL_SECONDS);
    surroundings.onVisible = poll;
    driver.onUserEdit = () => this.pin();
    this.#signal.addEventListener("abort", () => {
      clearInterval(timer);
      this.#backoff.reset();
      this.#driver = this.#checking = undefined;
    });
  }

  /** For a scene that the host has set. @param {Scene} scene */
  heed(scene) {
    this.#isPinned ||= !!scene.time;
    this.#unpinIfLeft();
    if (scene.time && !scene.latest) this.#pinnedTime = scene.time;
    [this.#hasExpired, this.#linkRun, this.#missedLink] = [false, null, undefined];
    this.#keepUp(scene.latest);
  }

  /** For a choice of the user's, here or in a linked viewer. */
  pin() {
    [this.#isPinned, this.#hasExpired, this.#linkRun, this.#missedLink] = [true, false, null, undefined];
    this.#unpinIfLeft();
  }

  /** Tells whether the element must start afresh. @param {string} url @param {Source} source */
  choose(url, source) {
    const [before, folder] = [this.#title, folderOf(url, document.baseURI)];
    if (folder === this.url) return false;
    const entry = this.entries.find((entry) => entry.url === folder);
    this.pin();
    if (entry && entry.title === before) {
      this.#moveTo(entry, source, entry === this.#newestOf(before) ? {} : { latest: false });
      return false;
    }
    [this.url, this.#title] = [folder, entry?.title];
    this.#announce();
    return true;
  }

  /** Throws if `url` is of another series and out of reach, since the picture would go for nothing. @param {string} url */
  async checkReach(url) {
    const { title } = this.entries.find((entry) => entry.url === url) ?? {};
    if (!title || title === this.#title) return;
    const manifest = `${url}skybrick.json`;
    try {
      const options = { ...(await this.#optionsFor(manifest, url)), signal: timed(this.#signal) };
      await fetchOnce(manifest, { ...options, cache: "no-cache" });
    } catch (cause) {
      throw codedError("fetch_failed", this.#text.noViewerFile(title, Object(cause).message));
    }
  }

  /** Goes to another viewer's run, if that is of this series. @param {string} url */
  joinRun(url) {
    const entry = this.entries.find((entry) => entry.url === url && entry.title === this.#title);
    if (entry && entry !== this.#newestOf(this.#title)) this.pin();
    if (entry) this.#moveTo(entry, "api");
  }

  /** The parts of a link that name its series, its dataset and its run. @param {Scene} scene */
  marks({ latest, time }) {
    /** @type {Record<string, string>} */
    const marks = {};
    const [entry, run] = [this.current, !latest && this.#run(time)];
    if (entry) marks.data = [keyOf(entry.title), ...(latest ? [] : [this.#keyOf(entry)])].join(".");
    const local = localName(this.url);
    if (local) marks.local = local;
    if (run) marks.run = run;
    return marks;
  }

  /**
   * Goes to a link's run, or else the newest of its series. Tells whether that is another series.
   * @param {Link} link
   */
  aimAt(link) {
    const { scene, marks } = link;
    const [series, dataset] = marks.get("data")?.split(".") ?? [];
    const before = this.#title;
    const runs = this.entries.filter(({ title }) => (series ? keyOf(title) === series : title === before));
    const pinned = scene.latest ? undefined : runs.find((entry) => this.#keyOf(entry) === dataset);
    const entry = pinned ?? (series || scene.latest ? runs[0] : undefined);
    this.#isPinned = !scene.latest;
    this.#pinnedTime = scene.latest ? undefined : scene.time;
    this.#hasExpired = !!series && this.entries.length > 0 && (scene.latest ? !entry : !pinned);
    this.#missedLink = this.#hasExpired ? link : undefined;
    if (this.#hasExpired && this.#driver) this.check();
    this.#linkRun = scene.latest ? null : marks.get("run");
    if (entry && entry.title !== before) [this.url, this.#title] = [entry.url, entry.title];
    else if (entry) this.#moveTo(entry, "api");
    return this.#title !== before;
  }

  /** @param {Status} status @returns {Problem[]} */
  notices({ state, error }) {
    if (state === "settled" && this.#linkRun) {
      this.#hasExpired ||= (this.#run() ?? this.#linkRun) !== this.#linkRun;
      this.#linkRun = null;
    }
    const since = () => utc(this.#answeredAt.toJSON().replace(/\d\d\.\d+Z/, "00Z"));
    return [
      this.#hasExpired && { code: "expired_run", message: this.#text.expiredRun },
      this.#isCutOff && !error && { code: "no_updates", message: this.#text.noUpdates(since()) },
      ...this.#overdue().map((message) => ({ code: "stale_data", message })),
      this.#catalogueProblem,
    ].filter((notice) => !!notice);
  }

  /** Looks for new times and runs. If the server does not answer, the picture stays, and a notice says so. */
  check() {
    const checking = (this.#checking ?? Promise.resolve()).then(() => this.#check());
    this.#checking = checking;
    this.#checkedAt = performance.now();
    return checking;
  }

  /** A missing file may mean that the dataset was replaced, or the run retired. */
  checkAfterMiss() {
    this.#afterMiss ??= this.check().finally(() =>
      setTimeout(() => (this.#afterMiss = undefined), MISS_PAUSE_MS),
    );
    return this.#afterMiss;
  }

  async #check() {
    const [driver, url] = [this.#driver, this.url];
    if (!driver?.isOpen) return;
    const followed = this.followsScans && { time: driver.scene.time };
    const [entries, { hasChanged: isRenewed, hasFailed }] = await Promise.all([
      this.#fetchEntries().catch(() => undefined),
      driver.renew(),
      this.onCheck(),
    ]);
    if (!driver.isOpen) return;
    const hasNewEntries = entries && JSON.stringify(entries) !== JSON.stringify(this.entries);
    if (hasNewEntries) [this.entries, this.#catalogueProblem] = [entries, undefined];
    this.#title = this.current?.title ?? this.#title;

    const missed = this.#missedLink;
    this.#missedLink = undefined;
    if (missed && hasNewEntries) this.onLinkDue(missed);
    if (!driver.isOpen) return;

    const { scene, manifest } = driver;
    // The user may have stepped away while the server was asked.
    const followsScans = followed && url === this.url && (followed.time ?? scene.time) === scene.time;
    // A time that nobody chose need not be missed.
    const isGone = !this.#isPinned && scene.time && !manifest?.times.includes(scene.time);
    if (isRenewed && (followsScans || isGone)) driver.setScene({ ...scene, time: undefined }, "api", false);
    const wantsNewest = scene.latest || (followsScans && !this.#element.getAttribute("src"));
    if (!this.#keepUp(wantsNewest) && (hasNewEntries || isRenewed)) {
      this.#announce();
      driver.refresh();
    }
    // A run that has given way to another may well be gone.
    this.#noteAnswer(
      !(hasFailed && url === this.url) && !!(entries || this.#catalogueProblem || localName(url)),
    );
  }

  #announce() {
    this.#announced = this.url;
    this.#events.emit("datachange", { dataset: this.url });
  }

  /** The datasets of the picture to which newer data should come, or whose place they should take. */
  #keptCurrent() {
    const driver = this.#driver;
    if (!driver?.isOpen || !driver.shown) return [];
    return datasetsOf(driver, driver.shown).flatMap(({ url, manifest: { title, times, provider } }) => {
      if (!provider?.stale_after) return [];
      const folder = url && URL.canParse(url, document.baseURI) ? folderOf(url, document.baseURI) : this.url;
      const entry = this.entries.find((entry) => entry.url === folder);
      // Only a catalogue tells that a run is the newest. One that is named without it was chosen.
      const isNewest = entry ? entry === this.#newestOf(entry.title) : !provider.planned_times;
      const isWhole = times.length >= (provider.planned_times ?? Number.POSITIVE_INFINITY);
      return isNewest ? { title, due: provider.stale_after, isWhole } : [];
    });
  }

  /** By the time of the server's last answer, so that a page which has slept says nothing before it has asked. */
  #overdue() {
    return this.#keptCurrent()
      .filter(({ due }) => Date.parse(due) < this.#answeredAt.getTime())
      .map(({ title, due }) => this.#text.staleData(title, utc(due.replace(/\d\dZ$/, "00Z"))));
  }

  #unpinIfLeft() {
    if (this.#driver?.isOpen && this.#driver.scene.time !== this.#pinnedTime) this.#pinnedTime = undefined;
  }

  /** @param {boolean} isAnswered */
  #noteAnswer(isAnswered) {
    const [wasCutOff, overdue] = [this.#isCutOff, this.#overdue().length];
    this.#isCutOff = !isAnswered;
    if (isAnswered) this.#answeredAt = new Date();
    if (wasCutOff === isAnswered || overdue !== this.#overdue().length) this.#driver?.refresh();
    if (isAnswered && this.#catalogueProblem?.code !== "fetch_failed") this.#backoff.reset();
    else this.#backoff.schedule();
  }

  /** Goes to the series' newest run if that is wanted, or if this one is gone. @param {boolean} [isLatest] */
  #keepUp(isLatest) {
    const newest = this.#newestOf(this.#title);
    const follows = isLatest || !this.#isPinned;
    if (!newest || newest.url === this.url || (this.current && !follows)) return false;
    // What was chosen is gone, and nobody has chosen what takes its place.
    [this.#hasExpired, this.#isPinned] = [!follows, false];
    this.#moveTo(newest, "api", follows ? { time: undefined } : {});
    return true;
  }

  /** Keeps the valid time where the run has it. @param {CatalogueEntry} entry @param {Source} source @param {Scene} [change] */
  #moveTo({ url, times: [first, last] }, source, change) {
    if (url === this.url) return;
    this.url = url;
    if (!this.#driver?.isOpen) return;
    const scene = { ...this.#driver.scene, ...change };
    if (scene.time && (scene.time < first || scene.time > last)) delete scene.time;
    this.#driver.setSource(url);
    this.#driver.setScene(scene, source, source === "user");
    this.#announce();
  }

  /** That of a time, as a link names it. */
  #run(time = this.#driver?.scene.time ?? "") {
    const runs = this.#driver?.status.runs ?? [];
    const [, run] = runs.find(([until]) => until >= time) ?? runs.at(-1) ?? [];
    return run?.replace(/\D/g, "").replace(/00$/, "");
  }

  /** @param {string | null | undefined} series */
  #newestOf(series) {
    return this.entries.find(({ title }) => title === series);
  }

  /** By its folder's name, so that a link holds on a mirror too. @param {CatalogueEntry} entry */
  #keyOf({ url, run }) {
    return keyOf(`${url.split("/").at(-2)} ${run ?? ""}`);
  }

  async #fetchEntries() {
    const named = this.#element.getAttribute("catalogue");
    if (!named) return [];
    const options = this.#optionsFor(named).then((options) => ({ ...options, signal: timed(this.#signal) }));
    return fetchCatalogue(absolute(named), options, this.#text);
  }
}
