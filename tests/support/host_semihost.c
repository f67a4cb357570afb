/* The calls that our start-up and picolibc make, answered as QEMU answers them. */
#include "support/host.h"

#include "support/require.h"

enum {
    SYS_OPEN = 0x01,
    SYS_CLOSE = 0x02,
    SYS_WRITEC = 0x03,
    SYS_WRITE0 = 0x04,
    SYS_READ = 0x06,
    SYS_FLEN = 0x0C,
    SYS_EXIT = 0x18,
    SYS_EXIT_EXTENDED = 0x20,
    EXIT_APPLICATION = 0x20026
};

/* The only file that is ever opened: a magic number, then a bit for each extension. */
static const char features[] = {'S', 'H', 'F', 'B', 3};

static int byte_at(const struct host *host, uint32_t address)
{
    return (int)(host_word(host, address) & 0xFF);
}

static uint32_t read_features(struct host *host, uint32_t block)
{
    uint32_t count = host_word(host, block + 8);
    require(count <= sizeof features - host->features_read, "a read past the features file");
    uc_mem_write(host->uc, host_word(host, block + 4), features + host->features_read, count);
    host->features_read += count;
    return 0;
}

uint32_t host_semihost(struct host *host, uint32_t operation, uint32_t argument)
{
    switch (operation) {
    case SYS_WRITEC:
        fputc(byte_at(host, argument), host->console_stream);
        return fflush(host->console_stream);
    case SYS_WRITE0:
        for (; byte_at(host, argument); argument++)
            fputc(byte_at(host, argument), host->console_stream);
        return fflush(host->console_stream);
    case SYS_OPEN:
        host->features_read = 0;
        return 1;
    case SYS_FLEN:
        return sizeof features;
    case SYS_READ:
        return read_features(host, argument);
    case SYS_CLOSE:
        return 0;
    case SYS_EXIT:
        host->state = argument == EXIT_APPLICATION ? HOST_EXITED : HOST_FAILED;
        return 0;
    case SYS_EXIT_EXTENDED:
        host->state = host_word(host, argument + 4) == 0 ? HOST_EXITED : HOST_FAILED;
        return 0;
    default:
        host->state = HOST_FAULTED;
        return 0;
    }
}
