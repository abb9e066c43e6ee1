package dev.recordferry.masking;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Locale;

/** Spells floating-point numbers as the engines do: with the fewest digits that tell a number from its neighbours. */
final class Floats {
    /** Any decimal of so many digits survives a float, so it is its own shortest spelling. */
    private static final MathContext SAFE = new MathContext(6, RoundingMode.DOWN);

    private Floats() {}

    /** Numbers are neither too large nor too fine up to this power of ten, and down to its inverse. */
    static int widestExponent(Form form) {
        return form.size() == Float.SIZE ? 37 : 307;
    }

    /** The spelling of a number that is as good as this one. */
    static String spellNear(BigDecimal wanted, Form form) {
        if (wanted.signum() == 0 || exponent(wanted) < -widestExponent(form)) {
            return "0";
        }
        BigDecimal number = wanted.round(SAFE);
        while (halfway(number, form)) {
            number = number.multiply(new BigDecimal("0.999999")).round(SAFE);
        }
        number = number.stripTrailingZeros();
        int exponent = exponent(number);
        return exponent >= -4 && exponent < (form.size() == Float.SIZE ? 6 : 15)
                ? number.toPlainString()
                : String.format(
                        Locale.ROOT,
                        "%se%+03d",
                        number.scaleByPowerOfTen(-exponent).toPlainString(),
                        exponent);
    }

    private static int exponent(BigDecimal number) {
        return number.precision() - 1 - number.scale();
    }

    /** The engines spell a decimal that lies exactly between two floats in different ways. */
    private static boolean halfway(BigDecimal number, Form form) {
        boolean single = form.size() == Float.SIZE;
        double nearest = single ? number.floatValue() : number.doubleValue();
        double step = single ? Math.ulp((float) nearest) : Math.ulp(nearest);
        return new BigDecimal(nearest)
                        .subtract(number)
                        .abs()
                        .multiply(BigDecimal.valueOf(2))
                        .compareTo(new BigDecimal(step))
                == 0;
    }
}
