package junit.harness;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Tag;

/** Leaves a test of a {@link Portable} class out of "make test-windows". */
@Target({ElementType.TYPE, ElementType.METHOD})
@Retention(RetentionPolicy.RUNTIME)
@Tag(LinuxOnly.TAG)
public @interface LinuxOnly {
    String TAG = "linux-only";

    /** What it needs that Windows or Wine lacks. */
    String value();
}
