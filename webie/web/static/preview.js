/** The frame that shows the open page. It runs no script, so its clicks are heard from here. */
export class Preview {
  constructor(frame, { onPick, onCancel }) {
    this.frame = frame;
    this.isPicking = false;
    frame.addEventListener("load", () => {
      const page = frame.contentDocument;
      page.addEventListener("mouseover", ({ target }) => this.mark("hover", this.isPicking ? [numberOf(target)] : []));
      page.addEventListener("keydown", ({ key }) => key === "Escape" && onCancel());
      page.addEventListener("mouseup", ({ target }) => {
        const selection = page.getSelection();
        const value = selection.toString().trim();
        const element = numberOf(value ? selection.getRangeAt(0).commonAncestorContainer : target);
        if (!this.isPicking || element === undefined) return;
        const before = page.createRange();
        if (value) {
          const { startContainer, startOffset } = selection.getRangeAt(0);
          before.setStart(page.querySelector(`[data-webie="${element}"]`), 0);
          before.setEnd(startContainer, startOffset);
        }
        selection.removeAllRanges();
        onPick({ element, value, before: before.toString() });
      });
    });
  }

  show(key) {
    return new Promise((loaded) => {
      this.frame.addEventListener("load", loaded, { once: true });
      this.frame.contentWindow.location.replace(`/editor/pages/${key}`);
    });
  }

  /** Mark these elements, and no others, as "box", "hit" or "hover". Returns the first. */
  mark(how, numbers) {
    const page = this.frame.contentDocument;
    const name = `data-webie-${how}`;
    const select = (selector) => [...page.querySelectorAll(selector)];
    select(`[${name}]`).forEach((element) => element.removeAttribute(name));
    const elements = numbers.length ? select(numbers.map((number) => `[data-webie="${number}"]`).join()) : [];
    elements.forEach((element) => element.setAttribute(name, ""));
    return elements[0];
  }
}

function numberOf(node) {
  const element = (node.closest ? node : node.parentElement)?.closest("[data-webie]");
  return element ? Number(element.dataset.webie) : undefined;
}
