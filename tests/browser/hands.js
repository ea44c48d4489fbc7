// Works the page's controls as a user does: by their roles and names.

/** Drags from one place in an element to another, each given as shares of its width and height. */
export async function drag(locator, from, to, options) {
  await locator.scrollIntoViewIfNeeded();
  const [{ x, y, width, height }, { mouse }] = [await locator.boundingBox(), locator.page()];
  await mouse.move(x + from[0] * width, y + from[1] * height);
  await mouse.down(options);
  await mouse.move(x + to[0] * width, y + to[1] * height, { steps: 3 });
  await mouse.up(options);
}

export function handsOn(page) {
  const control = (role, name) => page.getByRole(role, { name, exact: true });
  const setOpen = async (summary, isOpen) => {
    if ((await summary.evaluate((node) => node.parentNode.open)) !== isOpen) await summary.click();
  };
  return {
    control,
    scene: () => page.evaluate(() => viewer.scene),
    press: (name) => control("button", name).first().click(),
    choose: (name, option) => control("combobox", name).selectOption(option),
    /** The viewer starts again, once it has found that series within reach. */
    async chooseSeries(label) {
      const before = await page.evaluate(() => viewer.datasetUrl);
      await control("combobox", "Dataset").first().selectOption({ label });
      await page.waitForFunction((before) => viewer.datasetUrl !== before, before);
    },
    flip: (name) => control("switch", name).click(),
    slide: (name, from, to) => drag(control("slider", name), [from, 0.5], [to, 0.5]),
    async enter(name, value) {
      await control("spinbutton", name).or(control("textbox", name)).fill(String(value));
      await page.keyboard.press("Enter");
    },
    unfold: (name, isOpen = true) =>
      setOpen(page.locator(".fold > summary:visible", { hasText: name }), isOpen),
    showPanel: (isOpen = true) => setOpen(page.locator(".panel > summary"), isOpen),
    /** Once the picture is drawn. */
    legends: () =>
      page
        .evaluate(() => viewer.settled())
        .then(() => page.locator(".legends").evaluate((node) => node.textContent.replaceAll("\xa0", " "))),
  };
}
