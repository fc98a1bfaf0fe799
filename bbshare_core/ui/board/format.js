// Numbers as text, matching `Money` in Python.

const counts = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
const compact = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 2 });

function moneyFormat({ symbol, decimals }) {
  const digits = new Intl.NumberFormat("en-US", {
    minimumFractionDigits: decimals,
    maximumFractionDigits: decimals,
  });
  return (amount, signed = false) => {
    const zero = Math.abs(amount) < 0.5 * 10 ** -decimals;
    const sign = zero ? "" : amount < 0 ? "−" : signed ? "+" : "";
    return sign + symbol + digits.format(Math.abs(amount));
  };
}

// Writing the same text again would still cost a layout.
function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}
