
// Saves a chart from the page alone, with the fonts that the page holds.
{
  const fontFaces = () => [...document.styleSheets]
    .flatMap((sheet) => [...sheet.cssRules])
    .filter((rule) => rule instanceof CSSFontFaceRule)
    .map((rule) => rule.cssText)
    .join("");

  const asSvg = (chart) => {
    const copy = chart.cloneNode(true);
    for (const mark of copy.querySelectorAll("[class]")) mark.removeAttribute("class");
    copy.appendChild(document.createElementNS(chart.namespaceURI, "style")).textContent = fontFaces();
    return new Blob([new XMLSerializer().serializeToString(copy)], { type: "image/svg+xml" });
  };

  const asPng = async (chart) => {
    const image = new Image();
    image.src = `data:image/svg+xml,${encodeURIComponent(await asSvg(chart).text())}`;
    await image.decode();
    const canvas = document.createElement("canvas");
    [canvas.width, canvas.height] = [2 * image.width, 2 * image.height];
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    return new Promise((done) => canvas.toBlob(done));
  };

  for (const buttons of document.querySelectorAll("figure .save")) {
    buttons.hidden = false;
    buttons.addEventListener("click", async ({ target }) => {
      const make = { svg: asSvg, png: asPng }[target.value];
      if (!make) return;
      const link = document.createElement("a");
      link.download = `${buttons.dataset.name}.${target.value}`;
      link.href = URL.createObjectURL(await make(buttons.closest("figure").querySelector(".wide svg")));
      link.click();
    });
  }
}
