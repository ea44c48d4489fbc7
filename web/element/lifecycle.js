// An element's stays in the document: how each starts and ends, and what is carried to the next.

import { Backoff } from "../backoff.js";
import { localName } from "../dropped.js";
import { withCode } from "../glue.js";
import { deferred } from "../promises.js";
import { loadSheets, sharedThread } from "../runtime.js";
import { loadLanguage, speak, tableFor } from "../strings.js";
import { chooser } from "../ui/catalogue.js";
import { h } from "../ui/dom.js";
import { Opener } from "../ui/opener.js";
import { Page } from "../ui/page.js";
import { withPalettes } from "../ui/palettes.js";
import { showPoster } from "../ui/poster.js";
/** @import { Problem, Scene, Source, Strings } from "../types.js" */
/** @import { Link } from "./address.js" */
/** @import { SkybrickViewer } from "./element.js" */
import { Address } from "./address.js";
import { Datasets } from "./datasets.js";
import { Drape } from "./drape.js";
import { Driver } from "./driver.js";
import { Announcer } from "./events.js";
import { frameSheet } from "./frame.js";
import { Membership } from "./group.js";
import { Overlays } from "./overlays.js";
import { requestOptions } from "./requests.js";
import { languageOf, Surroundings } from "./screen.js";

/** Those whose handlers may say something. */
const INPUT_EVENTS = "click input change keydown pointerdown pointermove pointerup toggle drop".split(" ");

export class Lifecycle {
  address;
  datasets;
  overlays;
  /** @type {PromiseWithResolvers<void>} */
  ready = deferred();
  /** @type {PromiseWithResolvers<Driver>} */
  started = deferred();
  /** @type {{ driver: Driver, page: Page, surroundings: Surroundings, group: Membership, drape: Drape } | undefined} */
  running;
  table = tableFor();
  /** @type {Strings | undefined} */
  ownStrings;

  #element;
  #root;
  #events;
  #opener;
  #optionsFor = (/** @type {string} */ url, dataset = "") => requestOptions(this.#element, url, dataset);
  /** Ends all that belongs to one stay. @type {AbortController | undefined} */
  #mount;
  /** Why this stay has no driver. @type {Problem | undefined} */
  #failure;
  /** For a start that lacks a file. */
  #backoff = new Backoff(() => this.restart(undefined, this.#failure));
  /** What the host last set, to which another dataset goes back. @type {Scene} */
  #given = {};
  /** The scene while there is no driver. @type {Scene} */
  #kept = {};
  /** What of that was chosen, if it has defaults too. @type {Scene | undefined} */
  #keptChoice;
  /** The URL whose scene the next start is to show; the page's own, if empty. @type {string | undefined} */
  #dueLink = "";
  /** Whether what is on show has left what the host has named, so that the address must name it. */
  #hasChanged = false;
  #language = "";

  /** @param {SkybrickViewer} element */
  constructor(element) {
    this.#element = element;
    this.#root = element.attachShadow({ mode: "open" });
    this.#root.adoptedStyleSheets = [frameSheet()];
    this.#events = new Announcer(element);
    this.address = new Address(element);
    this.datasets = new Datasets(element, this.#optionsFor, this.#events);
    this.overlays = new Overlays(this.#optionsFor);
    this.datasets.onCheck = () => this.overlays.renew();
    this.#opener = new Opener(element, {
      show: (url, scene) => this.choose(url, "user", scene),
      close: () => this.startOver(),
      complain: (problem) => this.#events.complain(problem, false),
    });
    for (const name of INPUT_EVENTS) this.#root.addEventListener(name, () => speak(this.table), true);
  }

  get hasFailed() {
    return !!this.#failure || !!this.running?.driver.status.error;
  }

  get scene() {
    return this.running?.driver.scene ?? structuredClone(this.#kept);
  }

  /** The host's. */
  set scene(scene) {
    const { driver, group } = this.running ?? {};
    const isViewKept = driver && JSON.stringify(scene.camera) === JSON.stringify(driver.scene.camera);
    const isMapKept = isViewKept && scene.projection === driver.scene.projection;
    if (group) driver?.setScene(group.fill(withPalettes(scene, this.#element.palettes)), "api");
    [this.#kept, this.#keptChoice] = [JSON.parse(JSON.stringify(scene)), undefined];
    // What the host has only read and written back must not follow it to another dataset.
    const { time, vertical, layers } = driver?.choice ?? this.#kept;
    const { camera } = isViewKept ? this.#given : this.#kept;
    const { projection } = isMapKept ? this.#given : this.#kept;
    this.#given = { ...this.#kept, time: scene.time && time, vertical, layers, camera, projection };
    this.datasets.heed(scene);
  }

  /** @param {string} url @param {Source} source @param {Scene} scene For another series. */
  choose(url, source, scene = this.#given) {
    const [before, hadFocus] = [this.datasets.url, this.running?.page.chooser.matches(":focus-within")];
    const startsAfresh = this.datasets.choose(url, source);
    this.#hasChanged ||= this.datasets.url !== before;
    if (!startsAfresh) return;
    this.restart(scene);
    if (hadFocus)
      this.started.promise.then(() => this.running?.page.chooser.querySelector("select")?.focus());
  }

  /** @param {Scene} scene */
  linkTo(scene) {
    // One that has only just been set may still lack its time.
    const time = scene.latest
      ? undefined
      : (scene.time ?? this.running?.driver.status.opening_time ?? undefined);
    return this.address.link({ ...scene, time }, this.datasets.marks({ ...scene, time }));
  }

  /** @param {string} url */
  openLink(url) {
    this.#dueLink = this.running ? undefined : url;
    if (!this.running) return;
    const link = this.#readLink(this.running.page, url);
    if (link && localName(this.datasets.url) && !link.marks.has("local")) {
      this.#dueLink = url;
      this.startOver();
    } else if (link) this.#showLink(link);
  }

  /** @param {Problem} [failure] That of the last try, which stays in sight until this one has ended. */
  async start(failure) {
    this.#mount = new AbortController();
    const [{ signal }, { ready, started }] = [this.#mount, this];
    this.#language = languageOf(this.#element);
    const languages = new MutationObserver(() => this.followLanguage());
    languages.observe(document.documentElement, { attributeFilter: ["lang"] });
    signal.addEventListener("abort", () => languages.disconnect());
    await loadLanguage(this.#language);
    if (signal.aborted) return;
    this.table = tableFor(this.#language, this.ownStrings);
    speak(this.table);
    const page = new Page(this.#element, () => this.retry());
    page.node.lang = this.table.locale;
    const waiting = h("div", { className: "waiting", role: "status" }, this.table.loading);
    if (failure) page.fail(failure);
    this.#root.replaceChildren(failure ? page.node : waiting);
    try {
      const [sheets, thread] = await Promise.allSettled([loadSheets(), sharedThread()]);
      if (signal.aborted) return;
      this.#root.replaceChildren(page.node, ...(failure ? [] : [waiting]));
      if (sheets.status === "rejected") throw sheets.reason;
      this.#root.adoptedStyleSheets = [frameSheet(), ...sheets.value];
      if (thread.status === "rejected") throw thread.reason;
      speak(this.table);
      if (this.#opener.attach(page.node, this.datasets.url, signal)) return waiting.remove();
      await this.datasets.open(this.table, signal);
      if (signal.aborted) return;

      waiting.remove();
      const driver = this.#run(thread.value, page, signal);
      this.#backoff.reset();
      started.resolve(driver);
      await driver.until(() => driver.status.time);
      ready.resolve();
    } catch (thrown) {
      if (signal.aborted) return;
      const error = withCode(thrown);
      waiting.remove();
      this.#failure = this.running ? undefined : error;
      if (this.#failure) this.#fail(page, error);
      if (this.#failure && error.code === "fetch_failed") this.#backoff.schedule();
      started.reject(error);
      ready.reject(error);
    }
    // Promises that are still open when the element is removed are kept for its return.
    signal.addEventListener("abort", () => (this.ready = deferred()));
    if (!this.running) signal.addEventListener("abort", () => (this.started = deferred()));
  }

  stop() {
    const driver = this.running?.driver;
    if (driver) [this.#kept, this.#keptChoice] = [driver.scene, driver.choice];
    this.#mount?.abort();
    this.#mount = this.running = this.#failure = undefined;
    this.#backoff.cancel();
    this.address.cancelWrite();
    this.#events.reset();
    this.#root.replaceChildren();
    if (!driver) return;
    driver.close();
    this.started = deferred();
  }

  /** @param {Scene} [scene] In place of the one on show. @param {Problem} [failure] As for `start`. */
  restart(scene, failure) {
    const wasMounted = this.#mount;
    this.stop();
    if (scene) [this.#kept, this.#keptChoice] = [scene, undefined];
    if (wasMounted) this.start(failure);
  }

  /** With the data and the scene that the host has named. */
  startOver() {
    this.datasets.forget();
    this.restart(this.#given);
    // A link that has yet to be read stays.
    const isStale = this.#hasChanged && this.#dueLink === undefined;
    if (isStale && this.#element.hasAttribute("sync-url")) this.address.clear();
    this.#hasChanged = false;
  }

  /** A viewer that has failed before its first picture gets a new `ready`. */
  retry() {
    const driver = this.running?.driver;
    if (driver?.isOpen && (driver.shown || !driver.status.error)) driver.retry();
    else this.restart();
  }

  followLanguage() {
    if (languageOf(this.#element) !== this.#language) this.restart();
  }

  /** @param {import("../runtime.js").Thread} thread @param {Page} page @param {AbortSignal} signal */
  #run(thread, page, signal) {
    const [{ datasets, overlays, table }, element] = [this, this.#element];
    const link = this.#dueLink === undefined ? undefined : this.#readLink(page, this.#dueLink);
    this.#dueLink = undefined;
    const before = datasets.url;
    datasets.heed({ time: this.#given.time, latest: this.#kept.latest });
    if (datasets.url !== before) this.#kept = { ...this.#kept, time: this.#given.time };
    datasets.onLinkDue = (link) => this.#showLink(link);
    if (link) datasets.aimAt(link);

    const surroundings = new Surroundings(element, page.canvas);
    const driver = new Driver(thread, page.canvas, datasets.url, surroundings.screen(), {
      text: table,
      optionsFor: this.#optionsFor,
      onMissing: () => datasets.checkAfterMiss(),
      onBack: () => this.retry(),
      notices(status) {
        speak(table);
        return [...datasets.notices(status), ...overlays.problems, ...drape.problems, ...page.lazy.problems];
      },
      emit: (name, detail) => this.#events.emit(name, detail),
    });
    const group = new Membership(element, driver, datasets, signal);
    const drape = new Drape(driver, table, this.#optionsFor, signal);
    this.running = { driver, page, surroundings, group, drape };

    speak(table);
    const refresh = page.attach(driver, this.#opener, signal);
    const refreshChooser = chooser(page.chooser, datasets, (url) =>
      datasets.checkReach(url).then(
        () => void (signal.aborted || this.choose(url, "user")),
        (error) => page.say(error.message),
      ),
    );
    refreshChooser();
    driver.onCrash = (error) => this.#fail(page, error);
    driver.onChange = () => {
      speak(table);
      refresh();
      refreshChooser();
      drape.update(element.tiles);
      this.#events.follow(driver);
      group.share();
      this.#hasChanged ||= driver.edited;
      if (this.#hasChanged && element.hasAttribute("sync-url") && !driver.hurried) this.#keepAddress(driver);
    };

    const hasScene = Object.keys(this.#kept).length > 0;
    const refusal =
      hasScene &&
      this.#attempt(page, () => driver.setScene(withPalettes(this.#kept, element.palettes), "api"));
    if (refusal) this.ready.reject(refusal);
    else if (this.#keptChoice) driver.choice = this.#keptChoice;
    datasets.attach(driver, surroundings);
    group.join();
    if (link) driver.setScene(link.scene, "api");
    group.share();
    overlays.attach(driver, table, signal);
    surroundings.watch(driver, signal);
    const onHashChange = () => {
      if (!this.address.pageUrl) this.openLink("");
      // A fragment without a link leaves the scene as it is, which must then be named again.
      driver.refresh();
    };
    addEventListener("hashchange", onHashChange, { signal });
    // That event comes a task after this one, and a write between them would replace the new link.
    addEventListener("popstate", () => this.address.pause(), { signal });
    return driver;
  }

  /** A page that follows a radar's scans must still do so after a reload. @param {Driver} driver */
  #keepAddress(driver) {
    this.address.write(() => {
      const { scene } = driver;
      return this.linkTo({ ...scene, latest: scene.latest || this.datasets.followsScans });
    });
  }

  /** @param {Link} link */
  #showLink(link) {
    if (this.datasets.aimAt(link)) this.restart(link.scene);
    else this.running?.driver.setScene(link.scene, "api");
  }

  /** @param {Page} page @param {string} url @returns {Link | undefined} */
  #readLink(page, url) {
    let link;
    this.#attempt(page, () => (link = this.#opener.admit(this.address.read(url))));
    return link;
  }

  /** Shows, announces and returns what `action` throws. @param {Page} page @param {() => unknown} action */
  #attempt(page, action) {
    speak(this.table);
    const refusal = page.attempt(action);
    if (refusal) this.#events.complain(withCode(refusal), false);
    return refusal;
  }

  /** @param {Page} page @param {Problem} error */
  #fail(page, error) {
    speak(this.table);
    page.fail(error);
    if (error.code === "no_device") showPoster(page.node, this.#element.getAttribute("poster"));
    this.#events.complain(error, true);
  }
}
