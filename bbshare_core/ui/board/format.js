// Numbers as text, matching `Money` in Python.

const counts = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
const compact = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 2 });
const tenths = new Intl.NumberFormat("en-US", { maximumFractionDigits: 1 });

// One party's part of another's reward need not be a whole number of rows.
function rowsFormat(rows) {
  return (rows < 10 ? tenths : counts).format(Math.max(0, rows));
}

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
