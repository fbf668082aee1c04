/* Class names as people write them, and the same from run to run. */
#ifndef JLOCKPROF_CLASSFILE_CLASS_NAME_H
#define JLOCKPROF_CLASSFILE_CLASS_NAME_H

#include "base/buffer.h"

/* Appends, in valid UTF-8, the name for a JVM type signature: "[Ljava/lang/String;" gives java.lang.String[]. */
void class_name_from_signature(struct buffer *out, const char *signature);
/* The same for what Class.getName returns, or with slashes as in a class file. */
void class_name_from_binary(struct buffer *out, const char *name);

#endif
