// Evaluates to one line for each thing on the page that is cut off or below WCAG AA's contrast, and then their count.
(() => {
  const channels = color => color.match(/[\d.]+/g).map(Number);
  const luminance = color => {
    const [r, g, b] = channels(color).map(c => c / 255).map(c => c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b;
  };
  const background = element => {
    const color = getComputedStyle(element).backgroundColor;
    return channels(color)[3] === 0 ? background(element.parentElement) : color;
  };
  const faults = [];
  let measured = 0;
  const checkContrast = (element, color, least) => {
    const [dark, light] = [luminance(color), luminance(background(element))].sort((a, b) => a - b);
    const ratio = (light + 0.05) / (dark + 0.05);
    measured++;
    if (!(ratio >= least) || channels(color).length > 3 || channels(background(element)).length > 3) {
      faults.push(`contrast of ${ratio.toFixed(2)}, or translucent: ${element.outerHTML.slice(0, 120)}`);
    }
  };

  for (const element of document.querySelectorAll('body, body *')) {
    if (!element.checkVisibility() || element.closest('title')) {
      continue;
    }
    const style = getComputedStyle(element);
    const box = element.getBoundingClientRect();
    const spills = element instanceof HTMLElement && element.scrollWidth > element.clientWidth + 1;
    if (box.left < 0 || box.right > innerWidth || spills || style.opacity !== '1') {
      faults.push(`cut off or faded: ${element.outerHTML.slice(0, 120)}`);
    }
    if ([...element.childNodes].some(child => child.nodeType === Node.TEXT_NODE && child.data.trim())) {
      checkContrast(element, style.color, 4.5);
      if (parseFloat(style.fontSize) < 12) {
        faults.push(`too small: ${element.outerHTML.slice(0, 120)}`);
      }
    }
    const graphic = {rect: style.fill, path: style.stroke, progress: style.color}[element.localName];
    if (graphic) {
      checkContrast(element, graphic, 3);
    }
  }
  return [...faults, `${faults.length} faults in ${measured} measured`].join('\n');
})()
