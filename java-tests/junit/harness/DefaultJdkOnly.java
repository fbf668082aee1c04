package junit.harness;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Tag;

/** Marks a test or a class whose outcome does not depend on the child's JDK. "make test-jdks" leaves it out. */
@Target({ElementType.TYPE, ElementType.METHOD})
@Retention(RetentionPolicy.RUNTIME)
@Tag(DefaultJdkOnly.TAG)
public @interface DefaultJdkOnly {
    String TAG = "default-jdk-only";
}
